package main

import (
	"net/http"
	"net/url"

	"github.com/spf13/cobra"

	"chatgateway/internal/operator/accounts"
	"chatgateway/internal/operator/signin"
)

func linkCommand(source *configSource) *cobra.Command {
	var invited string
	cmd := &cobra.Command{
		Use:   "link",
		Short: "Print a link that signs an operator in to the console, once",
		Args:  cobra.NoArgs,
	}
	cmd.Flags().StringVar(&invited, "invite", "",
		"as an owner, print a new invitation for this stored operator, which ends their password and sessions")
	return asOperator(source, cmd, func(c *client, _ []string) error {
		if cmd.Flags().Changed("invite") {
			return printInvitation(cmd, c, invited)
		}
		link, err := call[signin.Link](cmd.Context(), c, http.MethodPost, "/v1/sign-in-links", nil)
		if err == nil {
			say(cmd, "%s", link.URL)
		}
		return err
	})
}

func printInvitation(cmd *cobra.Command, c *client, id string) error {
	path := "/v1/operators/" + url.PathEscape(id) + "/invitation"
	operator, err := call[accounts.Operator](cmd.Context(), c, http.MethodPost, path, nil)
	if err == nil {
		say(cmd, "%s", operator.Invitation)
	}
	return err
}
