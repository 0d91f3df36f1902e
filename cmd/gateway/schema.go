package main

import (
	"encoding/json"
	"log/slog"

	"github.com/spf13/cobra"

	"chatgateway/internal/app"
)

func schemaCommand(*configSource) *cobra.Command {
	return &cobra.Command{
		Use: "schema", Short: "Print the configuration's JSON Schema, for editors", Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) { say(cmd, "%s", configSchema()) },
	}
}

func configSchema() string {
	schema := app.NewLoader(slog.New(slog.DiscardHandler)).Schema()
	text, _ := json.MarshalIndent(schema, "", " ") // it holds nothing that JSON lacks
	return string(text)
}
