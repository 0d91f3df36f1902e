package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"chatgateway/internal/testkit/need"
)

func unpack(archive file) fs.FS {
	packed := bytes.NewReader(archive.content)
	if strings.HasSuffix(archive.name, ".zip") {
		return need.Value(zip.NewReader(packed, packed.Size()))
	}
	files := fstest.MapFS{}
	for members := tar.NewReader(need.Value(gzip.NewReader(packed))); ; {
		header, err := members.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		name := need.Value(header, err).Name
		files[name] = &fstest.MapFile{Data: need.Value(io.ReadAll(members)), Mode: header.FileInfo().Mode()}
	}
}

// usedClone makes a clone of the docs in which an owner has since kept secrets.
func usedClone(t *testing.T) (dir string, secrets []string) {
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("GATEWAY_TEST_ALL") == "" {
		t.Skip("git is not installed")
	}
	dir = t.TempDir()
	write := func(name string, content []byte) {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{
		".gitignore", "LICENSE", "README.md", "CONTRIBUTING.md", "config.example.yaml", "config.schema.json",
		"docs/reference/deployment.md",
		"deploy/gateway.service", "examples/push-go/main.go",
	} {
		write(name, need.Value(os.ReadFile("../../../"+name)))
	}
	secrets = []string{"deploy/gateway.yaml", "deploy/gateway.env", "deploy/compose.override.yaml", "examples/.env"}
	for _, name := range secrets {
		write(name, []byte("HUSH"))
	}
	need.Value(exec.Command("git", "-C", dir, "init").Output())
	need.Value(exec.Command("git", "-C", dir, "add", ".").Output())
	write("deploy/key.pem", []byte("HUSH"))
	return dir, append(secrets, "deploy/key.pem")
}

func TestAnOwnersSecretsAreNeitherCommittedNorPacked(t *testing.T) {
	dir, secrets := usedClone(t)
	for _, companion := range need.Value(readCompanions(t.Context(), dir)) {
		if slices.Contains(secrets, companion.name) {
			t.Errorf("an archive would hold %s", companion.name)
		}
	}
}

func TestAnArchiveHoldsTheBinaryAndTheDocsInOneFolder(t *testing.T) {
	dir, _ := usedClone(t)
	module, companions := os.DirFS(dir), need.Value(readCompanions(t.Context(), dir))
	for _, c := range []struct {
		target                    target
		folder, extension, binary string
	}{
		{target{"linux", "arm64"}, "gateway_1.2.3_linux_arm64", ".tar.gz", "gateway"},
		{target{"windows", "amd64"}, "gateway_1.2.3_windows_amd64", ".zip", "gateway.exe"},
	} {
		archive := need.Value(c.target.pack("1.2.3", []byte("code"), companions))
		if archive.name != c.folder+c.extension {
			t.Fatalf("the archive of %v is named %s", c.target, archive.name)
		}
		inside := need.Value(fs.Sub(unpack(archive), c.folder))
		if mode := need.Value(
			fs.Stat(inside, c.binary),
		).Mode(); mode != 0o755 ||
			string(need.Value(fs.ReadFile(inside, c.binary))) != "code" {
			t.Errorf("%s holds a changed binary, or one of mode %v", archive.name, mode)
		}
		for _, name := range []string{
			"LICENSE", "README.md", "CONTRIBUTING.md", "config.example.yaml", "config.schema.json",
			"docs/reference/deployment.md", "deploy/gateway.service",
		} {
			if !bytes.Equal(need.Value(fs.ReadFile(inside, name)), need.Value(fs.ReadFile(module, name))) {
				t.Errorf("%s differs in %s", name, archive.name)
			}
		}
		again := need.Value(c.target.pack("1.2.3", []byte("code"), companions))
		if again.checksumLine() != archive.checksumLine() {
			t.Errorf("%s differs when it is packed again", archive.name)
		}
	}
}

func TestChecksumsAreAsSha256sumWritesThem(t *testing.T) {
	const want = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad  a.zip\n"
	if got := (file{name: "a.zip", content: []byte("abc")}).checksumLine(); got != want {
		t.Errorf("got %q", got)
	}
}

func TestMistakesAreRefusedBeforeAnythingIsBuilt(t *testing.T) {
	for args, want := range map[string]string{
		"": "name one version", "1.2": "name one version", "../1.2.3": "name one version", "1.2.3 more": "name one version",
		"1.2.3": "root of the module",
	} {
		if err := run(t.Context(), strings.Fields(args)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", args, err, want)
		}
	}
}
