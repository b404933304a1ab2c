package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	hugePageSize = 2 << 20
	// minHugeMapping leaves out stacks and other small mappings, which huge pages would only pad.
	minHugeMapping = 32 << 20
)

// useHugePages asks Linux to back the heap with huge pages as it grows, which Go itself does not.
// Rows are read at random, and with small pages address translation costs a tenth of the throughput.
// Any of this may fail, and the pages then stay small.
func useHugePages(ctx context.Context) {
	setting, err := os.ReadFile("/sys/kernel/mm/transparent_hugepage/enabled")
	if err != nil || !strings.Contains(string(setting), "[madvise]") {
		return // they are on already, or the administrator has turned them off
	}
	advised := map[uintptr]bool{}
	for {
		mappings, _ := os.ReadFile("/proc/self/maps")
		for line := range strings.Lines(string(mappings)) {
			adviseMapping(line, advised)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
	}
}

// adviseMapping deals with each page once, so as not to take back memory that Go has released.
func adviseMapping(line string, advised map[uintptr]bool) {
	var start, end uintptr
	if _, err := fmt.Sscanf(line, "%x-%x rw-p 00000000 00:00", &start, &end); err != nil || end-start < minHugeMapping && !advised[start-hugePageSize] {
		return
	}
	for page := (start + hugePageSize - 1) &^ (hugePageSize - 1); page+hugePageSize <= end; page += hugePageSize {
		if !advised[page] {
			advised[page] = true
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, page, hugePageSize, unix.MADV_HUGEPAGE)
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, page, hugePageSize, unix.MADV_COLLAPSE)
		}
	}
}
