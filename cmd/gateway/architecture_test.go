package main

import (
	"os"
	"path"
	"strings"
	"testing"
)

func TestTheArchitectureNamesEveryPackage(t *testing.T) {
	page, err := os.ReadFile("../../docs/internals/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	for file := range project(t, `\.go$`) {
		name := strings.TrimPrefix(path.Dir(file), "internal/")
		if !strings.Contains(string(page), "`"+name+"`") {
			t.Errorf("it lacks %s, the package of %s", name, file)
		}
	}
}
