package telegram

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// freshError is how long a failed delivery counts as a fault once no update waits.
const freshError = 10 * time.Minute

const registerAgain = "set set_webhook to true and start the gateway"

// Hints names the faults that show without asking Telegram.
func (a *adapter) Hints() (hints []string) {
	if fault := hookFault(a.hookURL); a.scheme != nil && fault != nil {
		hints = append(hints, fmt.Sprintf("Unless it uses a Bot API server of your own, %v.", fault))
	}
	for account, operator := range a.operators.All() {
		if _, err := strconv.ParseInt(account, 10, 64); err != nil {
			hints = append(hints, fmt.Sprintf(
				"The Telegram account of %s is %q, so their messages take nothing over. Give their numeric user id.",
				operator.ID, account))
		}
	}
	slices.Sort(hints)
	return hints
}

// hookFault says why Telegram's own servers would not call an address.
func hookFault(hookURL string) error {
	const cure = "; change public_url, or remove secrets to poll"
	address, err := url.Parse(hookURL)
	if err != nil || address.Scheme != "https" {
		return errors.New("Telegram calls only https addresses, on the ports 443, 80, 88 and 8443" + cure)
	}
	if port := address.Port(); !slices.Contains([]string{"", "443", "80", "88", "8443"}, port) {
		return fmt.Errorf("Telegram calls only the ports 443, 80, 88 and 8443, not %s%s", port, cure)
	}
	ip, err := netip.ParseAddr(address.Hostname())
	if address.Hostname() == "localhost" || err == nil && (!ip.Is4() || ip.IsPrivate() || !ip.IsGlobalUnicast()) {
		return errors.New("Telegram calls only public IPv4 addresses" + cure)
	}
	return nil
}

// Check tries the token, and says whether Telegram sends updates the way that the channel takes them.
func (a *adapter) Check(ctx context.Context) ([]string, error) {
	if a.Token == "" {
		return append([]string{"No token is set, so replies are recorded only."}, a.Hints()...), nil
	}
	me, err := call(ctx, a, "getMe", struct{}{})
	if err != nil {
		return nil, err
	}
	findings := append(botFindings(me.Get("result")), a.Hints()...)
	hook, err := call(ctx, a, "getWebhookInfo", struct{}{})
	if err != nil {
		return findings, err
	}
	more, err := a.checkWebhook(hook.Get("result"), time.Now())
	return append(findings, more...), err
}

func botFindings(bot gjson.Result) []string {
	findings := []string{fmt.Sprintf("The token is that of @%s.", bot.Get("username").String())}
	if bot.Get("can_join_groups").Type == gjson.False {
		findings = append(findings, "It cannot be added to groups. BotFather's /setjoingroups changes that.")
	}
	if !bot.Get("can_read_all_group_messages").Bool() {
		findings = append(findings, "Privacy mode is on, so in groups it sees little but commands and replies to it, "+
			"and misses an operator's answer. Switch it off with BotFather's /setprivacy, "+
			"then remove the bot from each group and add it again.")
	}
	return findings
}

func (a *adapter) checkWebhook(info gjson.Result, now time.Time) ([]string, error) {
	registered, lacking := info.Get("url").String(), lackingUpdates(info.Get("allowed_updates"))
	switch fault := hookFault(a.hookURL); {
	case a.scheme == nil && registered != "":
		return nil, errors.New("the bot has a webhook, so it cannot be polled; call deleteWebhook, or set secrets")
	case a.scheme == nil:
		return nil, nil
	case fault != nil && a.APIURL == telegramAPI:
		return nil, fault
	case registered != a.hookURL && !a.SetWebhook:
		return nil, fmt.Errorf("the bot's webhook is not %s; set set_webhook to true, or check public_url", a.hookURL)
	case registered != a.hookURL:
		return []string{"The webhook is not registered yet. The gateway does that when it starts."}, nil
	case len(lacking) == 0:
		return a.checkDeliveries(info, now)
	case !a.SetWebhook || slices.Contains(lacking, "message"):
		return nil, fmt.Errorf("the webhook's allowed_updates lack %s; %s", strings.Join(lacking, ", "), registerAgain)
	}
	findings, err := a.checkDeliveries(info, now)
	const mended = "The webhook's allowed_updates lack %s. The gateway adds that when it starts."
	return append(findings, fmt.Sprintf(mended, strings.Join(lacking, ", "))), err
}

// lackingUpdates returns the kinds that the channel reads and Telegram does not send. An empty list allows them all.
func lackingUpdates(allowed gjson.Result) []string {
	return slices.DeleteFunc(updateKinds(), func(kind string) bool {
		return len(allowed.Array()) == 0 || allowed.Get(`#(=="`+kind+`")`).Exists()
	})
}

// checkDeliveries reads the last error, which Telegram keeps long after its cause has gone.
func (a *adapter) checkDeliveries(info gjson.Result, now time.Time) ([]string, error) {
	words := a.withoutSecrets(info.Get("last_error_message").String())
	if words == "" {
		return nil, nil
	}
	waiting, date := info.Get("pending_update_count").Int(), info.Get("last_error_date").Int()
	if at := time.Unix(date, 0).UTC(); waiting == 0 && date != 0 && now.Sub(at) > freshError {
		finding := fmt.Sprintf("No update waits. A delivery last failed at %s: %s", at.Format(time.RFC3339), words)
		return []string{finding}, nil
	}
	cure := "see that public_url reaches the gateway from outside, with a valid certificate"
	if strings.Contains(words, "401") {
		cure = "the webhook's secret_token is none of the channel's secrets; " + registerAgain
	}
	return nil, fmt.Errorf("Telegram cannot deliver to the webhook (updates waiting: %d): %s; %s", waiting, words, cure)
}
