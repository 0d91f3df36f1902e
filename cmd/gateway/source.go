package main

import (
	"cmp"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"chatgateway/internal/app"
	"chatgateway/internal/config"
)

const usualConfig = "gateway.yaml"

//go:embed demo.yaml
var demoConfig []byte

// The demo's secrets are made on first use, so that nothing ships with a password.
const (
	demoOwnerToken = "data/owner.token"
	demoHookSecret = "data/demo.secret"
)

// configSource finds the configuration that every command uses.
type configSource struct{ path string }

// named returns the file that the user named, if they did.
func (s *configSource) named() string { return cmp.Or(s.path, os.Getenv("GATEWAY_CONFIG")) }

func (s *configSource) isDemo() bool {
	_, err := os.Stat(usualConfig)
	return s.named() == "" && errors.Is(err, os.ErrNotExist)
}

func (s *configSource) load(loader *config.Loader) (*config.Config, error) {
	if !s.isDemo() {
		s.path = cmp.Or(s.named(), usualConfig) // so that a reload without the file is a fault, and not the demo
		return loader.Load(s.path)
	}
	for _, path := range []string{demoOwnerToken, demoHookSecret} {
		if err := createPrivate(path, rand.Text()+"\n"); err != nil && !errors.Is(err, os.ErrExist) {
			const cure = "run it from a folder that you can write, or pass --config"
			return nil, fmt.Errorf("the built-in demo keeps its state under ./data; %s: %w", cure, err)
		}
	}
	if err := unpackManual(); err != nil {
		return nil, fmt.Errorf("write the manual that the demo answers from: %w", err)
	}
	return loader.Parse("built-in demo", demoConfig)
}

// loadQuietly is for commands that serve nothing.
func (s *configSource) loadQuietly() (*config.Config, error) {
	return s.load(app.NewLoader(slog.New(slog.DiscardHandler)))
}

// loadInUse is for commands about a gateway that exists. In the wrong folder, it does not make up a demo.
func (s *configSource) loadInUse() (*config.Config, error) {
	if _, err := os.Stat(demoOwnerToken); errors.Is(err, os.ErrNotExist) && s.isDemo() {
		const cure = "go to the gateway's folder, or pass --config"
		return nil, fmt.Errorf("there is no %s here, and the demo has not run here; %s", usualConfig, cure)
	}
	return s.loadQuietly()
}

// createPrivate writes a new file that only its owner can read.
func createPrivate(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	err = errors.Join(err, file.Close())
	if err != nil {
		_ = os.Remove(path) // half a secret must not pass for a whole one
	}
	return err
}
