package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"runtime/metrics"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	hugePageSize = 2 << 20
	// minHugeMapping leaves out stacks and other small mappings.
	minHugeMapping = 32 << 20
	// burstGrowth is how much more memory in a second marks a burst.
	burstGrowth = 32 << 20
)

// useHugePages asks Linux to back the heap with huge pages, which Go itself does not. Rows are read
// at random, and with small pages address translation costs a tenth of the throughput. It asks only
// where memory is nearly all in use, since elsewhere a huge page would take back what Go has
// released. Any of this may fail, and the pages then stay small.
func useHugePages(ctx context.Context) {
	setting, err := os.ReadFile("/sys/kernel/mm/transparent_hugepage/enabled")
	if err != nil || !strings.Contains(string(setting), "[madvise]") {
		return // they are on already, or the administrator has turned them off
	}
	huge := map[uintptr]bool{}
	memory := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for before := uint64(0); ; {
		// Collapsing stalls page faults, and most of what a burst takes is soon given back.
		metrics.Read(memory)
		used := memory[0].Value.Uint64() - memory[1].Value.Uint64()
		if used < before+burstGrowth {
			mappings, _ := os.ReadFile("/proc/self/maps")
			for line := range strings.Lines(string(mappings)) {
				collapseMapping(line, huge)
			}
		}
		before = used
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
	}
}

func collapseMapping(line string, huge map[uintptr]bool) {
	var start, end uintptr
	if _, err := fmt.Sscanf(line, "%x-%x rw-p 00000000 00:00", &start, &end); err != nil || end-start < minHugeMapping {
		return
	}
	resident := make([]byte, hugePageSize/os.Getpagesize())
	for page := (start + hugePageSize - 1) &^ (hugePageSize - 1); page+hugePageSize <= end; page += hugePageSize {
		if _, _, errno := unix.Syscall(unix.SYS_MINCORE, page, hugePageSize, uintptr(unsafe.Pointer(&resident[0]))); errno != 0 {
			return
		}
		absent := bytes.Count(resident, []byte{0})
		dense := absent <= len(resident)/8
		if dense && (absent > 0 || !huge[page]) {
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, page, hugePageSize, unix.MADV_COLLAPSE)
		}
		huge[page] = dense
	}
}
