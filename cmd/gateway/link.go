package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"chatgateway/internal/app"
	"chatgateway/internal/config"
	"chatgateway/internal/httpcall"
	"chatgateway/internal/signin"
)

// linkCommand asks the running gateway, since only one process may open a SQLite database.
func linkCommand(source *configSource) *cobra.Command {
	var id, base string
	cmd := &cobra.Command{
		Use: "link", Short: "Print a link that signs an operator in to the console, once", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := source.load(app.NewLoader(slog.New(slog.DiscardHandler)))
			if err != nil {
				return err
			}
			operator, err := chooseOperator(cfg.Operators, id)
			if err != nil {
				return err
			}
			link, err := requestLink(cmd.Context(), cmp.Or(base, config.LocalURL(cfg.Listen)), operator)
			if err == nil {
				say(cmd, "%s", link.URL)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&id, "operator", "", "whom the link signs in (default: the only operator with a token)")
	cmd.Flags().StringVar(&base, "url", "", "the gateway's address (default: from listen)")
	return cmd
}

func chooseOperator(operators map[string]*config.Operator, id string) (*config.Operator, error) {
	if id != "" {
		operator, err := lookUp("operator", id, operators)
		if err == nil && operator.Token == "" {
			return nil, fmt.Errorf("the operator %s has no token, and so cannot sign in; give them one in the configuration", id)
		}
		return operator, err
	}
	able := slices.DeleteFunc(slices.Sorted(maps.Keys(operators)), func(id string) bool { return operators[id].Token == "" })
	switch len(able) {
	case 0:
		return nil, errors.New("no operator has a token; add one under operators in the configuration")
	case 1:
		return operators[able[0]], nil
	}
	return nil, fmt.Errorf("say whom the link is for with --operator; the configuration has: %s", strings.Join(able, ", "))
}

func requestLink(ctx context.Context, base string, operator *config.Operator) (link signin.Link, err error) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	resp, err := httpcall.Do(ctx, httpcall.NewClient(), httpcall.Request{
		Method: http.MethodPost, URL: strings.TrimRight(base, "/") + "/v1/sign-in-links",
		Header: http.Header{"Authorization": {"Bearer " + string(operator.Token)}},
	}, maxAnswer)
	switch {
	case err != nil:
		return link, fmt.Errorf("%w; is `gateway serve` running there?", err)
	case resp.Status == http.StatusUnauthorized:
		return link, fmt.Errorf("the running gateway does not know the token of %s; pass the configuration that it runs with", operator.ID)
	case !resp.OK() || json.Unmarshal(resp.Body, &link) != nil || link.URL == "":
		return link, fmt.Errorf("the answer was %s and held no link; is that address a gateway's?", resp.StatusLine())
	}
	return link, nil
}
