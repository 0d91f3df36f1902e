package browsertest

import (
	"os"
	"path/filepath"
	"testing"

	"chatgateway/internal/testkit/need"
)

// ExpectAccessible fails the test for each serious or critical finding of
// axe-core. A frame is a document of its own, and is not looked into.
func (d Document) ExpectAccessible() {
	t := d.tab.t
	t.Helper()
	if !d.Eval(`"axe" in window`).Bool() {
		d.Eval(axeSource(t) + ";0")
	}
	findings := d.Eval(`axe.run({iframes: false, preload: false, resultTypes: ["violations"]})
		.then(({violations}) => violations.filter(v => v.impact === "serious" || v.impact === "critical"))
		.then(grave => grave.flatMap(v => v.nodes.map(n => v.id + " at " + n.target + ": " + n.failureSummary)))`)
	for _, finding := range findings.Array() {
		t.Errorf("axe-core: %s", finding.String())
	}
}

// axeSource looks for node_modules from the test's folder upward.
func axeSource(t testing.TB) string {
	t.Helper()
	for dir, _ := os.Getwd(); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if source, err := os.ReadFile(filepath.Join(dir, "node_modules", "axe-core", "axe.min.js")); err == nil {
			return string(source)
		}
	}
	need.Missing(t, "no axe-core (run npm install at the project's root)")
	return ""
}
