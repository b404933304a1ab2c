// Package web serves the lab and a server's dashboard to a browser on the same machine.
//
// The page, in page/, only draws. The lab keeps no state: each request brings a whole scenario,
// which is played on a fresh database, so a step back is a request like any other.
package web

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"
)

//go:embed page/*.html page/*.css page/*.js page/*.svg
var embedded embed.FS

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// Loopback checks that an address is this machine's alone. One with no host gets 127.0.0.1.
func Loopback(address string) (string, error) {
	host, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if host == "" || strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	if err != nil || !isLoopback(host) {
		return "", errors.New("give a loopback address and a port, such as 127.0.0.1:8080")
	}
	return net.JoinHostPort(host, port), nil
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.IsLoopback() || strings.EqualFold(host, "localhost")
}

// A Site is a loopback port and the token that opens it. The token starts every path, so the
// page's relative addresses carry it, and no cookie leaks it to other ports.
type Site struct {
	listener net.Listener
	token    string
}

// Listen takes a port.
func Listen(ctx context.Context, address string) (*Site, error) {
	address, err := Loopback(address)
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return &Site{listener, strings.ToLower(rand.Text())}, nil
}

// URL returns the address to open.
func (s *Site) URL() string { return fmt.Sprintf("http://%s/%s/", s.listener.Addr(), s.token) }

// Close gives up the port.
func (s *Site) Close() { _ = s.listener.Close() }

// Start serves in the background. Stop ends the requests, and returns once none is running.
func (s *Site) Start(app http.Handler) (stop func()) {
	var running sync.RWMutex
	guarded := s.guard(app)
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if running.TryRLock() {
				defer running.RUnlock()
				guarded.ServeHTTP(w, r)
			}
		}),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, WriteTimeout: time.Minute, MaxHeaderBytes: 64 << 10,
	}
	go func() { _ = server.Serve(s.listener) }()
	return func() {
		_ = server.Close()
		running.Lock()
	}
}

// guard refuses another host's name, which is how a rebound DNS entry shows, and another page's
// requests. Any port will do in Host, for the sake of SSH tunnels.
func (s *Site) guard(app http.Handler) http.Handler {
	app = http.StripPrefix("/"+s.token, app)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		token, _, slashed := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		switch origin := r.Header.Get("Origin"); {
		case !isLoopback((&url.URL{Host: r.Host}).Hostname()), origin != "" && origin != "http://"+r.Host:
			http.Error(w, "This page answers only itself, at a loopback address.", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) != 1:
			http.Error(w, "Open the whole address that isola printed. It is new at each start.", http.StatusForbidden)
		case !slashed:
			http.Redirect(w, r, "/"+s.token+"/", http.StatusFound)
		default:
			app.ServeHTTP(w, r)
		}
	})
}

// pages serves the embedded files, with one of them at the root.
func pages(home string) *http.ServeMux {
	files, _ := fs.Sub(embedded, "page") // it fails only for a malformed name
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, files, home) })
	mux.Handle("GET /{file}", http.FileServerFS(files))
	return mux
}
