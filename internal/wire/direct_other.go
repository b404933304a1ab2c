//go:build !linux

package wire

import "net"

func direct(socket net.Conn) net.Conn { return socket }
