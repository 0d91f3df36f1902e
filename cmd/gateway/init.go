package main

import (
	"cmp"
	"crypto/rand"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

//go:embed starter.yaml
var starterConfig string

var (
	secretSlot   = regexp.MustCompile(`\{\{(token|whsec)\}\}`)
	starterAgent = regexp.MustCompile(`(?m)(bot: \{kind: .*)\}$`)
)

func initCommand(source *configSource) *cobra.Command {
	var folder string
	cmd := &cobra.Command{
		Use: "init [FILE]", Short: "Write a working configuration with fresh secrets", Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && args[0] != source.path {
				if err := refuseBeside(cmd, "the argument", "config"); err != nil {
					return err
				}
			}
			path := cmp.Or(append(args, source.named(), usualConfig)...)
			text := secretSlot.ReplaceAllStringFunc(starterConfig, freshSecret)
			text, err := withDocs(text, folder, path)
			if err != nil {
				return err
			}
			err = createPrivate(path, text)
			if errors.Is(err, os.ErrExist) {
				return fmt.Errorf("%s exists and was left alone; remove it, or name another file", path)
			} else if err != nil {
				return err
			}
			say(cmd, "Wrote %s. Next:\n", path)
			if folder != "" {
				say(cmd, `  gateway ask --config %s "A question about your product"`, path)
				say(cmd, "  gateway serve --config %s    # then open http://127.0.0.1:8080/widget/site/demo", path)
				return nil
			}
			say(cmd, "  gateway serve --config %s", path)
			say(cmd, `  gateway send --config %s app "What is Chat Gateway?"`, path)
			return nil
		},
	}
	cmd.Flags().StringVar(&folder, "docs", "", "have the agent answer from the documents in this folder")
	return cmd
}

const starterKnowledge = `knowledge:
  docs:
    paths: [%s]
    # For links under answers, say where the files are published, or have the gateway show them to anyone:
    # base_url: https://example.com/docs
    # publish: true

agents:
`

const starterWidget = `channels:
  site: {kind: widget, agent: bot, demo: true} # add your site to its origins

`

// withDocs gives the starter's agents a folder as their knowledge, and a widget to try it in.
func withDocs(starter, folder, configPath string) (string, error) {
	if folder == "" {
		return starter, nil
	}
	if _, err := os.Stat(folder); err != nil {
		return "", fmt.Errorf("--docs must name a folder or a file of documents: %w", err)
	}
	from, fromErr := filepath.Abs(filepath.Dir(configPath))
	to, toErr := filepath.Abs(folder)
	if relative, err := filepath.Rel(from, to); err == nil && !strings.HasPrefix(filepath.ToSlash(relative), "../../") {
		to = relative
	}
	quoted := strings.ReplaceAll(strconv.Quote(filepath.ToSlash(to)), "${", "$${")
	starter = starterAgent.ReplaceAllString(starter, "$1, knowledge: [docs]}")
	starter = strings.Replace(starter, "channels:\n", starterWidget, 1)
	return strings.Replace(starter, "agents:\n", fmt.Sprintf(starterKnowledge, quoted), 1), errors.Join(fromErr, toErr)
}

func freshSecret(slot string) string {
	if slot == "{{token}}" {
		return rand.Text()
	}
	key := make([]byte, 32)
	rand.Read(key)
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}
