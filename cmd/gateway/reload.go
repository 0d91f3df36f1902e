package main

import (
	"fmt"
	"os"
	"strconv"
	"syscall"

	"github.com/spf13/cobra"
)

// reloadCommand signals from inside a container. Docker takes a signal that it sends itself for a stop by hand.
func reloadCommand(source *configSource) *cobra.Command {
	return &cobra.Command{
		Use: "reload PID", Short: "Check the configuration, and have the gateway with this process id read it",
		Example: "  docker compose exec gateway gateway reload 1", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			pid, err := parsePID(args[0])
			if err != nil {
				return misused(cmd, err)
			}
			if _, err := source.loadInUse(); err != nil {
				return err
			}
			process, err := os.FindProcess(pid)
			if err == nil {
				err = process.Signal(syscall.SIGHUP)
			}
			if err != nil {
				return fmt.Errorf("send SIGHUP to %d: %w; name a running gateway's process, as its user", pid, err)
			}
			say(cmd, "The configuration is valid, and process %d has SIGHUP. Its log says whether it reloaded.", pid)
			return nil
		},
	}
}

// parsePID refuses 0 and less, which name whole groups of processes.
func parsePID(text string) (int, error) {
	pid, err := strconv.ParseInt(text, 10, 32)
	if err != nil || pid < 1 {
		return 0, fmt.Errorf("%q is not a process id; in a container the gateway's is 1", text)
	}
	return int(pid), nil
}
