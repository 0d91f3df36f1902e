package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"chatgateway/internal/record/archive"
	"chatgateway/sqlstore"
)

func backupCommand(source *configSource) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup [FILE | FOLDER]",
		Short: "Write a consistent, verified copy, also while a gateway runs",
		Args:  cobra.MaximumNArgs(1),
	}
	store := databaseFlag(cmd, source)
	to := cmd.Flags().String("to", "",
		"the new file, or a folder for one that is named by the time, if not given as an argument")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) > 0 {
			if err := refuseBeside(cmd, "the argument", "to"); err != nil {
				return err
			}
		}
		path := cmp.Or(append(args, *to, ".")...)
		if strings.Contains(path, "://") {
			return errors.New("a backup is a file on this machine; name the database to read with --database")
		}
		if path == "-" {
			return errors.New("a backup cannot go to standard output; name a file or a folder")
		}
		if info, err := os.Stat(path); (err == nil && info.IsDir()) || os.IsPathSeparator(path[len(path)-1]) {
			path = filepath.Join(path, time.Now().UTC().Format("gateway-20060102-150405.db"))
		}
		report, err := onStore(cmd, store, besideServer, func(db *sqlstore.DB, p archive.Progress) (*archive.Report, error) {
			return archive.Backup(cmd.Context(), db, path, p)
		})
		listFaults(cmd, report)
		if err != nil {
			return err
		}
		if !report.Intact() {
			return fmt.Errorf("the copy is kept as %s.unverified: %w", path, faultsOf(report))
		}
		say(cmd, "Wrote and verified %s: %s.", path, describeSize(report))
		return nil
	}
	return cmd
}

func restoreCommand(source *configSource) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Verify a backup and make it the database, while no gateway runs",
		Args:  cobra.ExactArgs(1),
	}
	store := databaseFlag(cmd, source)
	anyway := cmd.Flags().Bool("anyway", false, "restore a backup whose log is broken")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		address, err := store.address()
		if err != nil {
			return err
		}
		progress, end := showProgress()
		report, kept, err := archive.Restore(cmd.Context(), args[0], address, *anyway, progress)
		end()
		listFaults(cmd, report)
		if err != nil {
			return err
		}
		say(cmd, "Restored %s.", describeSize(report))
		if kept != "" {
			say(cmd, "The database that was there is now %s.", kept)
		}
		return nil
	}
	return cmd
}

func copyCommand(source *configSource) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "copy --to DATABASE",
		Short: "Move the store to PostgreSQL or back, while no gateway runs",
		Args:  cobra.NoArgs,
	}
	store := databaseFlag(cmd, source)
	to := cmd.Flags().String("to", "", "an empty database: a postgres:// address, or an SQLite file")
	cmd.RunE = func(*cobra.Command, []string) error {
		if *to == "" {
			return errors.New("name the new database with --to, such as postgres://gateway@localhost/gateway")
		}
		if err := checkAddress(*to); err != nil {
			return err
		}
		report, err := onStore(cmd, store, alone, func(db *sqlstore.DB, p archive.Progress) (*archive.Report, error) {
			return archive.Copy(cmd.Context(), db, *to, p)
		})
		listFaults(cmd, report)
		if err != nil {
			return err
		}
		if !report.Intact() {
			return fmt.Errorf("everything was copied, faults too: %w", faultsOf(report))
		}
		say(cmd, "Copied and verified %s. Now set database to the new one.", describeSize(report))
		return nil
	}
	return cmd
}
