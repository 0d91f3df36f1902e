package discord

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/bwmarrin/discordgo"
)

const (
	leastPermissions int64 = discordgo.PermissionViewChannel | discordgo.PermissionSendMessages |
		discordgo.PermissionReadMessageHistory | discordgo.PermissionCreatePublicThreads |
		discordgo.PermissionSendMessagesInThreads | discordgo.PermissionAttachFiles
	permissionNames = "View Channel, Send Messages, Read Message History, " +
		"Create Public Threads, Send Messages in Threads and, for files, Attach Files"

	withoutContent = "without the Message Content intent the bot reads only DMs, commands and mentions of it, " +
		"and other messages for it wait for a person; switch it on under Bot in the developer portal, and restart"
	// guildPage is how many servers Discord lists at once.
	guildPage = 200
)

// Hints returns what set-up needs and the settings alone can tell.
func (a *adapter) Hints() []string {
	invite := "invite link: https://discord.com/oauth2/authorize?client_id=" + a.settings.ApplicationID
	hints := []string{invite + "&scope=applications.commands"}
	if a.hasToken() {
		hints[0] = fmt.Sprintf("%s&scope=bot+applications.commands&permissions=%d", invite, leastPermissions)
	}
	if a.key != nil {
		hints = append(hints, "Interactions Endpoint URL: "+a.env.HookURL)
	}
	return hints
}

// Check compares the settings with what Discord knows of the application. It changes nothing.
func (a *adapter) Check(ctx context.Context) ([]string, error) {
	if !a.hasToken() {
		return append(a.Hints(), "without token nothing can be tried, and the slash commands are not registered; "+
			"start once with token to register them"), nil
	}
	app, err := a.rest.application(ctx)
	if err == nil {
		err = a.mismatch(app)
	}
	if err != nil {
		return nil, err
	}
	guilds, err := asBot[[]guild](ctx, a.rest, raw(http.MethodGet, discordgo.EndpointUserGuilds("@me"), nil))
	if err != nil {
		return nil, err
	}
	findings := append([]string{"the token belongs to the application " + app.Name}, a.Hints()...)
	findings = append(findings, a.warnings(app, guilds)...)
	findings = append(findings, a.commandFindings(ctx)...)
	inspected, err := a.inspect(ctx, app, guilds)
	return append(findings, inspected...), err
}

// commandFindings names the commands that nothing will register.
func (a *adapter) commandFindings(ctx context.Context) (found []string) {
	if orYes(a.settings.RegisterCommands) {
		return nil
	}
	present, err := a.registeredCommands(ctx)
	if err != nil {
		return []string{"the slash commands could not be listed: " + err.Error()}
	}
	for _, command := range commands() {
		if !slices.ContainsFunc(present, func(r registered) bool { return r.Name == command.Name }) {
			found = append(found, "/"+command.Name+" is not registered globally, and register_commands is false")
		}
	}
	return found
}

func (a *adapter) mismatch(app application) error {
	switch s := a.settings; {
	case app.ID != a.rules.application:
		return fmt.Errorf("token belongs to the application %s, not to %s; "+
			"correct application_id or token", app.ID, s.ApplicationID)
	case a.key != nil && !strings.EqualFold(app.VerifyKey, strings.TrimSpace(s.PublicKey)):
		return fmt.Errorf("public_key is not this application's; set it to %s", app.VerifyKey)
	case s.MessageContent != nil && *s.MessageContent && !app.mayReadContent():
		return fatalClose(closeDisallowedIntents)
	}
	return nil
}

func (a *adapter) warnings(app application, guilds []guild) (found []string) {
	if !app.mayReadContent() && a.settings.MessageContent == nil {
		found = append(found, withoutContent)
	}
	if app.InteractionsURL != "" && (a.key == nil || app.InteractionsURL != a.env.HookURL) {
		found = append(found,
			"Discord sends slash commands to the portal's Interactions Endpoint URL, which is not this channel's; "+
				"clear it, or set public_key and point it at "+a.env.HookURL)
	}
	if app.NeedsCodeGrant {
		found = append(found, "the invite link will fail; switch off Requires OAuth2 Code Grant under Bot")
	}
	if app.Public && len(a.settings.Guilds) == 0 {
		found = append(found, "anyone can add this bot to a server and be answered there; "+
			"set guilds, or switch off Public Bot in the developer portal")
	}
	if len(guilds) == 0 {
		return append(found, "the bot is in no server yet; open the invite link")
	}
	for _, id := range a.rules.guilds {
		if len(guilds) < guildPage && !slices.ContainsFunc(guilds, func(g guild) bool { return g.ID == id }) {
			found = append(found, "the bot is not in the server "+string(id)+"; open the invite link")
		}
	}
	return found
}
