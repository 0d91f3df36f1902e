package main

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"chatgateway/internal/lib/payload"
	"chatgateway/internal/operator/desk"
	"chatgateway/internal/record/views"
)

const fullPage = 500

func conversationPath(id string) string { return "/v1/conversations/" + url.PathEscape(id) }

// list follows cursors until it has most items, or with 0 until the end.
func list[T any](cmd *cobra.Command, c *client, path string, query url.Values, most int) (views.List[T], error) {
	all := views.List[T]{Items: []T{}}
	for {
		query.Set("limit", strconv.Itoa(min(fullPage, cmp.Or(max(0, most-len(all.Items)), fullPage))))
		page, err := call[views.List[T]](cmd.Context(), c, http.MethodGet, path+"?"+query.Encode(), nil)
		all.Items, all.NextCursor = append(all.Items, page.Items...), page.NextCursor
		if err != nil || page.NextCursor == nil || (most > 0 && len(all.Items) >= most) {
			return all, err
		}
		query.Set("cursor", *page.NextCursor)
	}
}

func post[Answer, Body any](cmd *cobra.Command, c *client, path string, body Body) (answer Answer, err error) {
	encoded, err := json.Marshal(body)
	if err != nil {
		return answer, err
	}
	return call[Answer](cmd.Context(), c, http.MethodPost, path, encoded)
}

func holderOf(c views.Conversation) string {
	switch {
	case c.Closed:
		return "closed"
	case c.Handoff.Operator != nil:
		return "person: " + printableLine(*c.Handoff.Operator)
	}
	return string(c.Handoff.State)
}

func titleOf(c views.Conversation) string {
	return printableLine(payload.Clip(cmp.Or(c.Title, c.Party.Name, c.Key), 60))
}

func conversationsCommand(source *configSource) *cobra.Command {
	cmd := &cobra.Command{Use: "conversations [WORDS]", Short: "List or search conversations, newest activity first"}
	state := cmd.Flags().String("state", "", "agent, requested or person")
	channel := cmd.Flags().String("channel", "", "only this channel")
	closed := cmd.Flags().Bool("closed", false, "only closed ones, or with =false only open ones")
	most := cmd.Flags().Int("limit", 50, "how many; 0 for all")
	show := printer(cmd, func(found views.List[views.Conversation]) {
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		_, _ = fmt.Fprintln(table, "ID\tCHANNEL\tWITH\tUNANSWERED\tLAST ACTIVE\tABOUT")
		for _, c := range found.Items {
			active := c.ActivityAt.Local().Format(time.DateTime)
			_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%s\t%s\n", c.ID, c.Channel, holderOf(c), c.Unanswered, active, titleOf(c))
		}
		_ = table.Flush()
		if found.NextCursor != nil {
			say(cmd, "There are more; raise --limit.")
		}
	})
	return asOperator(source, cmd, func(c *client, words []string) error {
		if *most < 0 {
			return misused(cmd, errors.New("--limit must be 1 or more, or 0 for all"))
		}
		query := url.Values{"state": {*state}, "channel": {*channel}, "q": {strings.Join(words, " ")}}
		if cmd.Flags().Changed("closed") {
			query.Set("closed", strconv.FormatBool(*closed))
		}
		return show(list[views.Conversation](cmd, c, "/v1/conversations", query, *most))
	})
}

type transcript struct {
	views.Conversation
	Entries []views.Entry `json:"entries"`
}

func showCommand(source *configSource) *cobra.Command {
	cmd := &cobra.Command{Use: "show ID", Short: "Print a conversation and its log", Args: cobra.ExactArgs(1)}
	after := cmd.Flags().Int64("after", 0, "only the entries after this seq")
	show := printer(cmd, func(t transcript) {
		say(cmd, "%s on %s, with %s: %s", t.ID, t.Channel, holderOf(t.Conversation), titleOf(t.Conversation))
		for _, e := range t.Entries {
			say(cmd, "\n%s", describeEntry(e))
		}
	})
	return asOperator(source, cmd, func(c *client, args []string) error {
		conversation, err := call[views.Conversation](cmd.Context(), c, http.MethodGet, conversationPath(args[0]), nil)
		if err != nil {
			return err
		}
		query := url.Values{"after": {strconv.FormatInt(*after, 10)}}
		entries, err := list[views.Entry](cmd, c, conversationPath(args[0])+"/entries", query, 0)
		return show(transcript{conversation, entries.Items}, err)
	})
}

// describeEntry indents the text, so that no line of it can pass for another entry's heading.
func describeEntry(e views.Entry) string {
	facts := []string{string(e.Author.Role), cmp.Or(e.Action, e.Kind), string(e.Decision), e.Held}
	if e.Delivery != nil {
		facts = append(facts, string(e.Delivery.State))
	}
	facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
	lines := []string{fmt.Sprintf("%d  %s  %s (%s)", e.Seq, e.At.Local().Format(time.DateTime),
		printableLine(cmp.Or(e.Author.Name, e.Author.ID)), printableLine(strings.Join(facts, ", ")))}
	if e.Text != "" {
		lines = append(lines, strings.Split(printable(e.Text), "\n")...)
	}
	for _, file := range e.Attachments {
		lines = append(lines, printableLine("[file] "+file.Name+" "+file.URL))
	}
	return strings.Join(lines, "\n    ")
}

func takeoverCommand(source *configSource) *cobra.Command {
	return changeCommand(source, &cobra.Command{Use: "takeover ID", Short: "Take a conversation from the agent"}, nil)
}

func handbackCommand(source *configSource) *cobra.Command {
	cmd := &cobra.Command{Use: "handback ID", Short: "Give a conversation back to the agent"}
	return changeCommand(source, cmd, cmd.Flags().Bool("resume", true, "have the agent answer what is waiting"))
}

const confirmHelp = "do so even if a colleague holds the conversation"

func changeCommand(source *configSource, cmd *cobra.Command, resume *bool) *cobra.Command {
	cmd.Args = cobra.ExactArgs(1)
	confirm := cmd.Flags().Bool("confirm", false, confirmHelp)
	show := printer(cmd, func(c views.Conversation) { say(cmd, "%s is with %s", c.ID, holderOf(c)) })
	return asOperator(source, cmd, func(c *client, args []string) error {
		request := desk.HandoffRequest{Confirm: *confirm, Resume: resume}
		return show(post[views.Conversation](cmd, c, conversationPath(args[0])+"/"+cmd.Name(), request))
	})
}

func replyCommand(source *configSource) *cobra.Command {
	var message struct {
		ID      string `json:"id"`
		Text    string `json:"text"`
		Note    bool   `json:"note"`
		Confirm bool   `json:"confirm"`
	}
	cmd := &cobra.Command{
		Use:   "reply ID TEXT",
		Short: "Answer as a person, which takes over; the text - reads standard input",
		Args:  cobra.MinimumNArgs(2),
	}
	cmd.Flags().BoolVar(&message.Note, "note", false, "write a note for operators instead")
	cmd.Flags().BoolVar(&message.Confirm, "confirm", false, confirmHelp)
	cmd.Flags().StringVar(&message.ID, "id", "", "makes a repeat of the command harmless")
	show := printer(cmd, func(e views.Entry) { say(cmd, "%s", describeEntry(e)) })
	return asOperator(source, cmd, func(c *client, args []string) error {
		message.ID = cmp.Or(message.ID, rand.Text())
		message.Text = strings.Join(args[1:], " ")
		if message.Text == "-" {
			piped, err := io.ReadAll(cmd.InOrStdin())
			if err != nil {
				return err
			}
			message.Text = strings.TrimRight(payload.Text(piped), "\r\n")
		}
		return show(post[views.Entry](cmd, c, conversationPath(args[0])+"/messages", message))
	})
}
