// Command release builds an archive of isola for each platform, and their checksums, in dist.
//
//	go run ./internal/cmd/release [OS/ARCH...]
//
// The same commit and version of Go give the same bytes, wherever they are built.
package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const output = "dist"

func main() {
	log.SetFlags(0)
	platforms := os.Args[1:]
	if len(platforms) == 0 {
		platforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64"}
	}
	if err := release(platforms); err != nil {
		log.Fatal("release: ", err)
	}
}

func release(platforms []string) error {
	if _, err := os.Stat("cmd/isola"); err != nil {
		return errors.New("run it in the root of the repository")
	}
	listed, err := run(nil, "git", "ls-files", "-z", "README.md", "CHANGELOG.md", "LICENSE*", "docs", "examples/*.txn")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(output, 0o750); err != nil {
		return err
	}
	var sums []byte
	for _, platform := range platforms {
		name, binary, err := build(platform)
		if err != nil {
			return err
		}
		archive, err := pack(name, binary, strings.Split(strings.TrimSuffix(listed, "\x00"), "\x00"))
		if err != nil {
			return err
		}
		name += ".tar.gz"
		if err := os.WriteFile(filepath.Join(output, name), archive, 0o644); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
		log.Println(filepath.Join(output, name))
	}
	return os.WriteFile(filepath.Join(output, "SHA256SUMS"), sums, 0o644)
}

func run(environment []string, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(context.Background(), program, args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), environment...), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w", program, args[0], err)
	}
	return string(out), nil
}

// build returns the command for a platform, and a name that holds the version which it reports.
func build(platform string) (name string, binary []byte, err error) {
	system, architecture, ok := strings.Cut(platform, "/")
	if !ok {
		return "", nil, fmt.Errorf("%q is not a platform such as linux/amd64", platform)
	}
	path := filepath.Join(output, "isola")
	defer func() { _ = os.Remove(path) }()
	environment := []string{"CGO_ENABLED=0", "GOOS=" + system, "GOARCH=" + architecture, "GOAMD64=v1", "GOARM64=v8.0", "GOWORK=off"}
	if _, err := run(environment, "go", "build", "-trimpath", "-buildvcs=true", "-ldflags=-s -w -buildid=", "-o", path, "./cmd/isola"); err != nil {
		return "", nil, err
	}
	info, err := buildinfo.ReadFile(path)
	if err != nil {
		return "", nil, err
	}
	binary, err = os.ReadFile(path)
	return strings.Join([]string{"isola", info.Main.Version, system, architecture}, "_"), binary, err
}

// pack records no owner and no time of building.
func pack(directory string, binary []byte, files []string) ([]byte, error) {
	var archive bytes.Buffer
	compressed := gzip.NewWriter(&archive)
	w := tar.NewWriter(compressed)
	add := func(name string, mode int64, content []byte) error {
		err := w.WriteHeader(&tar.Header{Name: directory + "/" + name, Mode: mode, Size: int64(len(content)), ModTime: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)})
		if err == nil {
			_, err = w.Write(content)
		}
		return err
	}
	err := add("isola", 0o755, binary)
	for _, name := range files {
		content, unread := os.ReadFile(name)
		err = errors.Join(err, unread, add(name, 0o644, content))
	}
	err = errors.Join(err, w.Close(), compressed.Close())
	return archive.Bytes(), err
}
