// Bench measures the real binary beside two baselines, on loopback, and prints a table.
// docs/internals/performance.md gives the method.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// bench is one run.
type bench struct {
	ctx         context.Context
	dir, binary string

	rounds   int
	length   time.Duration
	entries  int
	postgres string
	profiles string
}

type part struct {
	name string
	run  func() error
}

func main() {
	var b bench
	only := flag.String("only", "", "the parts to run, with commas (default: all)")
	role := flag.String("serve", "", "be one of the servers, as the benchmark itself asks")
	flag.IntVar(&b.rounds, "rounds", 3, "how many runs each median is of")
	flag.DurationVar(&b.length, "for", 5*time.Second, "the length of one run")
	flag.IntVar(&b.entries, "entries", 1_000_000, "the size of the large store; the small one has a tenth")
	flag.StringVar(&b.postgres, "postgres", "", "measure the shared parts on this server, in schemas of its own")
	flag.StringVar(&b.profiles, "profiles", "", "write the gateway's CPU profiles to this folder")
	flag.StringVar(&b.dir, "dir", "", "keep the databases on this disk (default: the temporary folder)")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	b.ctx = ctx
	var err error
	if *role != "" {
		err = serve(ctx, *role, b.profiles, b.postgres)
	} else {
		err = b.run(strings.FieldsFunc(*only, func(r rune) bool { return r == ',' }))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (b *bench) run(only []string) (err error) {
	parts := []part{
		{"intake", b.intake}, {"github", b.github}, {"trip", b.trip}, {"growth", b.growth},
		{"lists", b.lists}, {"backlog", b.backlog}, {"memory", b.memory}, {"previews", b.previews},
		{"knowledge", b.knowledge}, {"shared", b.shared}, {"shared-trip", b.sharedTrips},
	}
	for _, name := range only {
		if !slices.ContainsFunc(parts, func(p part) bool { return p.name == name }) {
			const known = "intake, github, trip, growth, lists, backlog, memory, previews, knowledge, shared or shared-trip"
			return fmt.Errorf("there is no part %q; use %s", name, known)
		}
	}
	if b.profiles != "" {
		// The servers run in folders of their own.
		if b.profiles, err = filepath.Abs(b.profiles); err != nil {
			return err
		}
		if err := os.MkdirAll(b.profiles, 0o750); err != nil {
			return err
		}
	}
	if b.dir, err = os.MkdirTemp(b.dir, "gateway-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	b.binary = filepath.Join(b.dir, "gateway.exe")
	build := exec.CommandContext(b.ctx, "go", "build", "-o", b.binary, "chatgateway/cmd/gateway")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build the gateway, from inside its source: %w\n%s", err, out)
	}
	fmt.Printf("%s on %s/%s, %d cores; medians of %d runs of %v\n",
		runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.rounds, b.length)
	for _, p := range parts {
		if len(only) > 0 && !slices.Contains(only, p.name) {
			continue
		}
		fmt.Printf("\n%s\n", p.name)
		if err := p.run(); err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
	}
	return nil
}
