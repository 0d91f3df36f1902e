package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"chatgateway/internal/app"
	"chatgateway/internal/config"
	"chatgateway/internal/knowledge"
	"chatgateway/internal/lib/httpcall"
)

func withOnlooker(cmd *cobra.Command, cfg *config.Config, use func(app.Onlooker) error) error {
	look, err := app.Look(cmd.Context(), cfg, httpcall.NewClient())
	if err != nil {
		return err
	}
	return errors.Join(use(look), look.Close())
}

// loadKnowledge reads bases, and fails if one has nothing to search.
func loadKnowledge(cmd *cobra.Command, look app.Onlooker, ids []string) error {
	progress, end := showProgress()
	defer end()
	for _, id := range ids {
		progress("Reading "+id, 0)
		look.Knowledge[id].Load(cmd.Context())
		if status := look.Knowledge[id].Status(); status.State != knowledge.Ready && status.Documents == 0 {
			failure := fmt.Errorf("the knowledge base %s cannot be read: %s", id, printable(status.Error))
			return errors.Join(cmd.Context().Err(), failure)
		}
	}
	return nil
}

// tryKnowledge reads a base as the gateway would, and says what came of it.
func tryKnowledge(cmd *cobra.Command, cfg *config.Config, id string) error {
	if _, err := lookUp("knowledge base", id, cfg.Knowledge); err != nil {
		return err
	}
	return withOnlooker(cmd, cfg, func(look app.Onlooker) error {
		err := loadKnowledge(cmd, look, []string{id})
		status := look.Knowledge[id].Status()
		say(cmd, "The knowledge base %s was read. Documents: %d. Passages: %d.", id, status.Documents, status.Passages)
		for _, skipped := range status.Skipped {
			say(cmd, "  Left out %s: %s", printableLine(skipped.Path), printableLine(skipped.Reason))
		}
		if more := status.SkippedCount - len(status.Skipped); more > 0 {
			say(cmd, "  And %d more.", more)
		}
		if e := status.Embeddings; e != nil && e.Error != "" {
			return errors.Join(err, fmt.Errorf("its embeddings do not work: %s", e.Error))
		} else if e != nil {
			say(cmd, "The model %s gives embeddings.", e.Model)
		}
		return err
	})
}

func describeKnowledge(cmd *cobra.Command, cfg *config.Config) {
	for _, id := range slices.Sorted(maps.Keys(cfg.Knowledge)) {
		s := cfg.Knowledge[id]
		say(cmd, "\n%s (knowledge) is read when the gateway starts, or by `gateway check --knowledge %[1]s`", id)
		if !anyAgentUses(cfg, id) {
			say(cmd, "  No agent answers from it, so only operators can search it. Give an agent `knowledge: [%s]`.", id)
		}
		for _, missing := range s.MissingPaths() {
			say(cmd, "  There is nothing at %s. A path starts at the configuration's folder.", missing)
		}
		if s.Publish {
			say(cmd, "  Anyone can read its files under %s/", s.BaseURL)
		} else if s.BaseURL == "" && len(s.Paths) > 0 {
			say(cmd, "  It has no base_url, so answers name their sources without links.")
		}
	}
}

func anyAgentUses(cfg *config.Config, base string) bool {
	for _, agent := range cfg.Agents {
		if slices.Contains(agent.Knowledge, base) {
			return true
		}
	}
	return false
}
