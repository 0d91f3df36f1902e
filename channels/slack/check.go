package slack

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	userID = regexp.MustCompile(`^[UW][A-Z0-9]+$`)
	roomID = regexp.MustCompile(`^[CG][A-Z0-9]+$`)
)

// Hints names the faults that show without asking Slack.
func (a *adapter) Hints() (hints []string) {
	if a.AppToken == "" && isLocal(a.hookURL) {
		hints = append(hints,
			"Slack cannot reach "+a.hookURL+". Set public_url to the gateway's public address, or set app_token.")
	}
	for _, secret := range a.Secrets {
		if strings.HasPrefix(string(secret), "xox") || strings.HasPrefix(string(secret), "xapp-") {
			hints = append(hints, "A secret is a token. Give the Signing Secret from the app's Basic Information.")
		}
	}
	if strings.HasPrefix(string(a.Token), "xoxe.") {
		hints = append(hints, "The token expires within 12 hours. Use an app without token rotation.")
	}
	for _, room := range a.Watch {
		if !roomID.MatchString(room) {
			hints = append(hints, fmt.Sprintf("In watch, %q is no channel's id. Slack shows that in its details.", room))
		}
	}
	for account, operator := range a.operators.All() {
		if !userID.MatchString(account) {
			hints = append(hints, fmt.Sprintf(
				"The Slack account of %s is %q, so their messages take nothing over. Give the member ID.",
				operator.ID, account))
		}
	}
	slices.Sort(hints)
	return hints
}

func isLocal(hookURL string) bool {
	address, err := url.Parse(hookURL)
	if err != nil {
		return false
	}
	ip, err := netip.ParseAddr(address.Hostname())
	return address.Hostname() == "localhost" || err == nil && (ip.IsPrivate() || !ip.IsGlobalUnicast())
}

// Check tries both tokens. It opens no socket, which would take events from a gateway that runs.
func (a *adapter) Check(ctx context.Context) ([]string, error) {
	findings, err := a.checkBot(ctx)
	if a.AppToken == "" {
		return findings, err
	}
	if _, refusal := a.socketAddress(ctx); refusal != nil {
		return findings, errors.Join(err, refusal)
	}
	return append(findings, "The app token is good for Socket Mode."), err
}

// checkBot tries the bot token, its scopes and the watched channels.
func (a *adapter) checkBot(ctx context.Context) ([]string, error) {
	if a.Token == "" {
		const tokenless = "No token is set, so replies are recorded only and nothing is caught up."
		return append([]string{tokenless}, a.Hints()...), nil
	}
	me, answer, err := a.identify(ctx)
	if err != nil {
		return a.Hints(), err
	}
	whose := fmt.Sprintf("The token is that of %q in %q.", answer.Get("user").String(), answer.Get("team").String())
	findings := slices.Concat([]string{whose}, a.scopeFindings(me), a.Hints())
	rooms, err := a.memberships(ctx, a.ask, me)
	inNoChannel := !slices.ContainsFunc(rooms, func(room string) bool { return !isDM(room) })
	if err == nil && inNoChannel && !me.lacks("channels:read") && !me.lacks("channels:history") {
		findings = append(findings, "The bot is in no channel that it can list. Invite it with /invite.")
	}
	var faults []error
	if me.user != "" && !answer.Get("bot_id").Exists() {
		faults = append(faults, errors.New("the token is a person's; set token to the Bot User OAuth Token (xoxb-)"))
	}
	if me.lacks("chat:write") {
		faults = append(faults, errors.New("it cannot reply; give the app the scope chat:write and install it again"))
	}
	for _, room := range a.Watch {
		if _, err := a.ask(ctx, "conversations.history", url.Values{"channel": {room}, "limit": {"1"}}); err != nil {
			faults = append(faults, fmt.Errorf("the watched channel %s cannot be read: %w", room, err))
		}
	}
	return findings, errors.Join(faults...)
}

func (a *adapter) scopeFindings(me identity) (findings []string) {
	if me.lacks("app_mentions:read") {
		findings = append(findings, "It lacks the scope app_mentions:read, so Slack sends no app_mention.")
	}
	if me.lacks("files:read") {
		findings = append(findings,
			"It lacks the scope files:read, so files cannot be opened, and ours may show out of order.")
	}
	if me.lacks("files:write") {
		findings = append(findings, "It lacks the scope files:write, so a reply's files go as links.")
	}
	for _, remark := range a.scopeRemarks(me) {
		findings = append(findings, strings.ToUpper(remark[:1])+remark[1:]+".")
	}
	return findings
}
