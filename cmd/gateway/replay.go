package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"chatgateway/internal/app"
	"chatgateway/internal/config"
	"chatgateway/internal/rehearsal"
)

const mostReplayed = 10_000

type replayFlags struct {
	agent, channel, out string
	last, parallel      int
}

func replayCommand(source *configSource) *cobra.Command {
	var f replayFlags
	cmd := &cobra.Command{
		Use: "replay --agent ID", Short: "Try an agent on past turns, beside what was sent; it changes nothing",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case f.agent == "":
				return misused(cmd, errors.New("--agent is missing; name the one to try"))
			case f.last < 1 || f.last > mostReplayed || f.parallel < 1:
				return misused(cmd, fmt.Errorf("--last must be from 1 to %d, and --parallel 1 or more", mostReplayed))
			}
			cfg, err := source.loadInUse()
			if err != nil {
				return err
			}
			return withOnlooker(cmd, cfg, func(look app.Onlooker) error { return replay(cmd, cfg, look, f) })
		},
	}
	cmd.Flags().StringVar(&f.agent, "agent", "", "the agent to try; no channel need use it")
	cmd.Flags().StringVar(&f.channel, "channel", "", "only this channel's turns")
	cmd.Flags().IntVar(&f.last, "last", 50, "how many of the newest turns")
	cmd.Flags().IntVar(&f.parallel, "parallel", 2, "how many calls run at once")
	cmd.Flags().StringVar(&f.out, "out", "",
		"a new file: HTML, or JSON lines if it ends in .jsonl (default: replay-TIME.html)")
	return cmd
}

func replay(cmd *cobra.Command, cfg *config.Config, look app.Onlooker, f replayFlags) error {
	agent, err := lookUp("agent", f.agent, cfg.Agents)
	if err == nil && f.channel != "" {
		_, err = lookUp("channel", f.channel, cfg.Channels)
	}
	switch {
	case err != nil:
		return err
	case agent.Caller == nil:
		return fmt.Errorf("the agent %s pulls its turns, so it cannot be called; try it as a webhook agent", agent.ID)
	case look.Turns == nil:
		return errors.New("no gateway has used this database, so there is no past; `gateway ask` tries one question")
	}
	ids, err := look.Turns.LastEnded(cmd.Context(), f.channel, f.last)
	if err != nil || len(ids) == 0 {
		return cmp.Or(err, errors.New("no agent has had a turn there yet; `gateway ask` tries one question"))
	}
	path := cmp.Or(f.out, time.Now().Format("replay-20060102-150405.html"))
	return writeTo(cmd, path, func(out io.Writer) error {
		if err := loadKnowledge(cmd, look, agent.Knowledge); err != nil {
			return err
		}
		progress, end := showProgress()
		advance := progress("Rehearsing", int64(len(ids)))
		stage := rehearsal.Stage{
			Turns: look.Turns, Knowledge: look.Knowledge, Agent: agent,
			Parallel: min(f.parallel, agent.Concurrency), Done: func() { advance(1) },
		}
		all, err := stage.Run(cmd.Context(), ids)
		end()
		if err != nil {
			return err
		}
		if cmd.Context().Err() != nil {
			cmd.PrintErrln("Interrupted; the report has the turns that were done.")
		}
		cmd.PrintErrf("%s\nThe report is in %s.\n", rehearsal.Summary(all), path)
		if strings.HasSuffix(strings.ToLower(path), ".jsonl") {
			return rehearsal.WriteLines(out, all)
		}
		return rehearsal.WriteHTML(out, all, cfg.PublicURL+"/console#/conversations/")
	})
}
