package config

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"chatgateway/channels"
	"chatgateway/internal/agents"
	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/webhooks"
)

type operatorKeys struct {
	Name     string            `yaml:"name"`
	Email    string            `yaml:"email"`
	Roles    []string          `yaml:"roles"`
	Token    channels.Secret   `yaml:"token"`
	Accounts map[string]string `yaml:"accounts"`
	Channels []string          `yaml:"channels"`
	ReadOnly bool              `yaml:"read_only"`
}

func (b *builder) operator(id string, n *node, path string) *Operator {
	var s operatorKeys
	b.section(n, path, &s)
	knownOtherwise := len(s.Accounts) > 0 || (s.Email != "" && b.config.OIDC != nil)
	if (n.get("token") != nil || !knownOtherwise) && len(s.Token) < minToken {
		b.faultAt(n, path, "token", "%s", tokenRule)
	}
	b.claimToken(n, path, s.Token)
	b.claimEmail(n, path, s.Email)
	b.known(n, path, "channels", s.Channels, b.channelIDs)
	b.known(n, path, "accounts", sortedKeys(s.Accounts), sortedKeys(b.Channels))
	for kind, account := range s.Accounts {
		b.claimAccount(n, path, kind, account)
	}
	for _, role := range s.Roles {
		if !auth.IsID(role) {
			b.faultAt(n, path, "roles", "a role is %s", auth.IDRule)
		}
	}
	return &Operator{
		Operator: auth.Operator{
			ID: id, Name: cmp.Or(s.Name, id), Roles: s.Roles, Channels: s.Channels, ReadOnly: s.ReadOnly,
		},
		Token:    s.Token,
		Email:    s.Email,
		Accounts: s.Accounts,
	}
}

// claimAccount sees that an account on a platform names one operator, and for good.
func (b *builder) claimAccount(n *node, path, kind, account string) {
	key := "accounts." + kind
	if other, taken := b.accounts[[2]string{kind, account}]; taken && account != "" {
		b.faultAt(n, path, key, "is also the account of %s; give each its own", other)
	}
	b.accounts[[2]string{kind, account}] = path
	if fault := auth.AccountFault(kind, account); fault != "" {
		b.faultAt(n, path, key, "%s", fault)
	}
}

const (
	minToken  = 16
	tokenRule = "must be 16 characters or more; make one with: openssl rand -hex 24"
	kindPull  = "pull"
)

type pullKeys struct {
	Token channels.Secret `yaml:"token"`
}

func (b *builder) agent(id string, n *node, path string) *agents.Agent {
	name, ok := b.kind(n, path, append(sortedKeys(b.Agents), kindPull))
	if !ok {
		return nil
	}
	a := &agents.Agent{ID: id, Kind: name, Settings: agents.DefaultSettings()}
	if name == kindPull {
		var s pullKeys
		b.section(n, path, &kindKey{}, &a.Settings, &s)
		if len(s.Token) < minToken {
			b.faultAt(n, path, "token", "%s", tokenRule)
		}
		b.claimToken(n, path, s.Token)
		b.checkKnowledge(n, path, a, true)
		a.Token = s.Token
		return a
	}
	kind := b.Agents[name]
	settings, build := kind.start()
	a.CancelGrace = kind.CancelGrace
	b.section(n, path, &kindKey{}, &a.Settings, settings)
	b.checkKnowledge(n, path, a, kind.readsPassages)
	env := agents.Env{HTTP: b.HTTP, Header: http.Header{}, HasKnowledge: len(a.Knowledge) > 0}
	for header, value := range a.Headers {
		env.Header.Set(header, string(value))
	}
	caller, err := build(env)
	a.Caller = caller
	b.constructorFault(n, path, err)
	return a
}

func (b *builder) channel(id string, n *node, path string) *Channel {
	name, ok := b.kind(n, path, sortedKeys(b.Channels))
	if !ok {
		return nil
	}
	c := &Channel{Kind: name, Policy: channels.DefaultPolicy(), Roster: &auth.Roster{}}
	accounts := auth.NewAccounts()
	for _, operatorID := range sortedKeys(b.config.Operators) {
		o := b.config.Operators[operatorID]
		accounts.Add(id, o.Accounts[name], &o.Operator)
		if o.May(id) {
			c.Policy.Operators = append(c.Policy.Operators, o.ID)
		}
	}
	c.Roster.Set(accounts)
	env := channels.Env{
		Channel: id, HookURL: b.config.PublicURL + "/hooks/" + id, HTTP: b.HTTP, Log: b.Log.With("channel", id),
		Operators: accounts.Acting, CurrentOperators: c.Roster.Operators, ReadOnly: c.Roster.ReadOnly, Rooms: b.roomsOf(id),
	}

	// The adapter comes first, since it has a say in the defaults of the common keys.
	settings, build := b.Channels[name].start()
	b.fields(n, path, false, settings)
	b.validate(n, path, settings)
	adapter, err := build(env)
	c.Adapter = adapter
	b.constructorFault(n, path, err)
	if err == nil {
		traits := adapter.Traits()
		c.Policy.Outlet = traits.Outlet
		if traits.Defaults != nil {
			traits.Defaults(&c.Policy)
		}
	}
	again, _ := b.Channels[name].start()
	b.section(n, path, &kindKey{}, &c.Policy, again)

	if _, hasRooms := adapter.(channels.Bridger); c.Policy.BridgeOnly && err == nil && !hasRooms {
		b.faultAt(n, path, "bridge_only", "is for a team chat's channel, which can carry a bridge; remove it")
	}
	if role := c.Policy.AssignTo; role != "" && !auth.IsID(role) {
		b.faultAt(n, path, "assign_to", "a role is %s", auth.IDRule)
	}
	if c.Policy.Agent != "" {
		b.known(n, path, "agent", []string{c.Policy.Agent}, b.agentIDs)
	}
	if agent := b.config.Agents[c.Policy.Agent]; agent != nil {
		c.Policy.TurnTTL, c.Policy.RecoverWithin = agent.TurnTTL, agent.RecoverWithin
	}
	c.Policy.Subscriptions = map[string][]string{}
	return c
}

type subscriptionKeys struct {
	URL      channels.Secret `yaml:"url"`
	Secret   channels.Secret `yaml:"secret"`
	Types    []string        `yaml:"types"`
	Channels []string        `yaml:"channels"`
}

func (b *builder) subscription(id string, n *node, path string) *Subscription {
	types := []string{ledger.HandoffChanged, ledger.ConversationClosed, ledger.DeliveryFailed}
	s := subscriptionKeys{Types: types, Channels: b.channelIDs}
	b.section(n, path, &s)
	b.checkURL(n, path, s.URL)
	scheme := b.signingScheme(n, path, s.Secret)
	types = append(slices.Clip(types), ledger.ConversationOpened, ledger.MessageCreated, ledger.ConversationRated)
	b.known(n, path, "types", s.Types, types)
	b.known(n, path, "channels", s.Channels, b.channelIDs)
	for channelID, channel := range b.config.Channels {
		for _, t := range types {
			if slices.Contains(s.Channels, channelID) && slices.Contains(s.Types, t) {
				channel.Policy.Subscriptions[t] = append(channel.Policy.Subscriptions[t], id)
			}
		}
	}
	return &Subscription{s.URL, scheme}
}

// checkURL never quotes the address, which may hold a token.
func (b *builder) checkURL(n *node, path string, url channels.Secret) {
	if b.validator.Var(string(url), "http_url") != nil {
		b.faultAt(n, path, "url", "must be an address that starts with http:// or https://")
	}
}

func (b *builder) signingScheme(n *node, path string, secret channels.Secret) *webhooks.Scheme {
	scheme, err := webhooks.Standard(string(secret))
	if err != nil {
		b.faultAt(n, path, "secret", "%s", strings.TrimPrefix(err.Error(), "secret 1 "))
	}
	return scheme
}
