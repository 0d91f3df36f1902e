package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"
)

const sumsName = "SHA256SUMS"

type target struct{ os, arch string }

func targets() (all []target) {
	for _, os := range []string{"linux", "darwin", "windows"} {
		all = append(all, target{os, "amd64"}, target{os, "arm64"})
	}
	return all
}

func (t target) binaryName() string {
	if t.os == "windows" {
		return "gateway.exe"
	}
	return "gateway"
}

type file struct {
	name       string
	content    []byte
	executable bool
}

func (f file) mode() fs.FileMode {
	if f.executable {
		return 0o755
	}
	return 0o644
}

// checksumLine is in the form that sha256sum -c reads.
func (f file) checksumLine() string {
	return fmt.Sprintf("%x  %s\n", sha256.Sum256(f.content), f.name)
}

// readCompanions returns what goes beside the binary: the docs, and the files that they link to.
// It takes only what git tracks, since a clone may also hold its owner's configuration.
func readCompanions(ctx context.Context, module string) (files []file, err error) {
	tracked, err := exec.CommandContext(ctx, "git", "-C", module, "ls-files", "-z", "--error-unmatch",
		"LICENSE", "README.md", "CONTRIBUTING.md", "config.example.yaml", "config.schema.json",
		"docs", "deploy", "examples").Output()
	if err != nil {
		return nil, fmt.Errorf("ask git for the docs: %w", err)
	}
	for name := range strings.SplitSeq(strings.TrimSuffix(string(tracked), "\x00"), "\x00") {
		content, err := os.ReadFile(filepath.Join(module, name))
		if err != nil {
			return nil, err
		}
		files = append(files, file{name: name, content: content})
	}
	return files, nil
}

// pack returns the target's archive, which unpacks into one folder of its own name.
func (t target) pack(version string, binary []byte, companions []file) (file, error) {
	folder := fmt.Sprintf("gateway_%s_%s_%s", version, t.os, t.arch)
	files := append([]file{{name: t.binaryName(), content: binary, executable: true}}, companions...)
	for i := range files {
		files[i].name = path.Join(folder, files[i].name)
	}
	write, extension := writeTar, ".tar.gz"
	if t.os == "windows" {
		write, extension = writeZip, ".zip"
	}
	var out bytes.Buffer
	err := write(&out, files)
	return file{name: folder + extension, content: out.Bytes()}, err
}

// fixedTime dates every member, so that the same source gives the same checksums.
func fixedTime() time.Time { return time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC) }

func writeTar(out io.Writer, files []file) error {
	compressed := gzip.NewWriter(out)
	archive := tar.NewWriter(compressed)
	for _, f := range files {
		header := &tar.Header{Name: f.name, Size: int64(len(f.content)), Mode: int64(f.mode()), ModTime: fixedTime()}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := archive.Write(f.content); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

func writeZip(out io.Writer, files []file) error {
	archive := zip.NewWriter(out)
	for _, f := range files {
		header := &zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: fixedTime()}
		header.SetMode(f.mode())
		member, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := member.Write(f.content); err != nil {
			return err
		}
	}
	return archive.Close()
}
