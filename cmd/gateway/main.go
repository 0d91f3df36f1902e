// Gateway stands between the places where people write and an AI agent, and
// lets a person take over at any moment.
package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
)

// version is set at link time: -ldflags "-X main.version=1.2.3".
var version string

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := rootCommand().ExecuteContext(ctx); err != nil {
		if ctx.Err() != nil {
			err = fmt.Errorf("interrupted before it was done: %w", err)
		}
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	source := &configSource{}
	root := serveCommand(source)
	root.Use, root.Short = "gateway", "Chat Gateway: between the places where people write and your agent"
	root.Long = root.Short + ".\n\nWithout a command it serves."
	root.Version, root.Args = describeVersion(), nil
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(misused)
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error { return refuseRepeats(cmd, os.Args[1:]) }
	root.PersistentFlags().StringVarP(&source.path, "config", "c", "",
		"configuration file (default: $GATEWAY_CONFIG, else ./"+usualConfig+", else a built-in demo)")
	group := func(title string, commands ...func(*configSource) *cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			cmd := command(source)
			cmd.GroupID, cmd.Args = title, withUsage(cmd.Args)
			root.AddCommand(cmd)
		}
	}
	group("Set up and run", initCommand, checkCommand, serveCommand, configureCommand, reloadCommand, schemaCommand)
	group("Try an agent", askCommand, replayCommand)
	group("Call a running gateway", sendCommand, healthCommand, linkCommand,
		conversationsCommand, showCommand, takeoverCommand, replyCommand, handbackCommand)
	group("Keep the record", verifyCommand, rebuildCommand, exportCommand, backupCommand, restoreCommand, copyCommand)
	root.AddCommand(&cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) { say(cmd, "gateway %s", describeVersion()) },
	})
	return root
}

// misused adds the cure to a mistake on the command line.
func misused(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nUsage: %s; --help lists the flags", err, cmd.UseLine())
}

func withUsage(check cobra.PositionalArgs) cobra.PositionalArgs {
	if check == nil {
		return nil
	}
	return func(cmd *cobra.Command, args []string) error {
		if check(cmd, args) != nil {
			return misused(cmd, fmt.Errorf("wrong number of arguments (%d)", len(args)))
		}
		return nil
	}
}

func describeVersion() string {
	built := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok {
		built = cmp.Or(info.Main.Version, built)
	}
	return fmt.Sprintf("%s %s %s/%s", cmp.Or(version, built), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

// say prints a line for the person at the terminal.
func say(cmd *cobra.Command, format string, args ...any) {
	_, _ = fmt.Fprintf(cmd.OutOrStdout(), format+"\n", args...)
}
