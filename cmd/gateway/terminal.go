package main

import (
	"encoding/json"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"chatgateway/internal/lib/payload"
	"chatgateway/internal/record/archive"
)

// atTerminal reports whether a person types the input and reads the output.
func atTerminal() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd()))
}

// printable keeps text from outside from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if (unicode.IsControl(r) && r != '\n' && r != '\t') || unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

func printableLine(text string) string { return printable(payload.OneLine(text)) }

// printer gives cmd a --json flag, and returns what prints a result either way.
func printer[T any](cmd *cobra.Command, forPeople func(T)) func(T, error) error {
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	return func(result T, err error) error {
		switch {
		case err != nil:
			return err
		case *asJSON:
			return json.NewEncoder(cmd.OutOrStdout()).Encode(result)
		}
		forPeople(result)
		return nil
	}
}

// showProgress draws each step on standard error if that is a terminal. Call end before printing.
func showProgress() (progress archive.Progress, end func()) {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return archive.Silent, func() {}
	}
	var bar *progressbar.ProgressBar
	end = func() {
		if bar != nil {
			_ = bar.Finish() // a bar that cannot be drawn stops no work
		}
	}
	return func(step string, total int64) func(int64) {
		end()
		if total == 0 {
			total = -1
		}
		bar = progressbar.NewOptions64(total,
			progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionSetDescription(step),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionClearOnFinish(),
			progressbar.OptionSetRenderBlankState(true),
			progressbar.OptionSpinnerType(14))
		return func(units int64) { _ = bar.Add64(units) }
	}, end
}
