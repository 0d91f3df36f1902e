package e2e

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/dbtest"
)

// An access says who gets past a route's door. Past it, an answer such as 400 or 409 is the route's own business.
type access int

const (
	anyone      access = iota
	nobodyHere         // it takes a credential that none of the callers has
	visitors           // the widget's visitors
	pullAgents         // agents that claim turns
	everyReader        // every operator, read-only or not
	everyWriter        // operators who are not read-only
	ownersWhoRead
	owners
	// These concern one thing on the channel app. For an operator of other channels it does not exist.
	channelReaders
	channelWriters
	channelOwnersWhoRead
	channelOwners
)

// A door is a row of the table. In a path, the collection before :id names the fixture that fills it.
type door struct {
	access access
	// body gets a request as far as the check of rights, where an empty one would not.
	body string
}

// doors has every route. Whatever a list or a bulk action shows an operator of other channels is searched for leaks.
func doors() map[string]door {
	return map[string]door{
		"GET /":                             {anyone, ""},
		"GET /console":                      {anyone, ""},
		"GET /console/":                     {anyone, ""},
		"GET /console/assets/:name":         {anyone, ""},
		"GET /console/assets/:folder/:name": {anyone, ""},
		"GET /healthz":                      {anyone, ""},
		"HEAD /healthz":                     {anyone, ""},
		"GET /readyz":                       {anyone, ""},
		"HEAD /readyz":                      {anyone, ""},
		"GET /openapi.json":                 {anyone, ""},
		"GET /files/:token":                 {anyone, ""},
		"GET /knowledge/:id/*":              {anyone, ""},
		"GET /metrics":                      {everyReader, ""},
		"POST /mcp":                         {everyReader, "{}"},
		"GET /hooks/:channel":               {anyone, ""},
		"POST /hooks/:channel":              {nobodyHere, "{}"},
		"POST /hooks/:channel/*":            {nobodyHere, "{}"},

		"GET /widget.js":                    {anyone, ""},
		"GET /widget-assets/:name":          {anyone, ""},
		"GET /widget-assets/:version/:name": {anyone, ""},
		"GET /widget/:channel/config":       {anyone, ""},
		"GET /widget/:channel/frame":        {anyone, ""},
		"GET /widget/:channel/demo":         {anyone, ""},
		"POST /widget/:channel/visitors":    {anyone, ""},
		"GET /widget/:channel/messages":     {visitors, ""},
		"POST /widget/:channel/messages":    {visitors, ""},
		"GET /widget/:channel/stream":       {visitors, ""},
		"POST /widget/:channel/handoff":     {visitors, ""},
		"POST /widget/:channel/email":       {visitors, ""},
		"POST /widget/:channel/rating":      {visitors, ""},
		"POST /widget/:channel/seen":        {visitors, ""},

		"POST /v1/agent/claim":       {pullAgents, `{"wait": "0s"}`},
		"POST /v1/turns/:id/reply":   {nobodyHere, ""},
		"POST /v1/turns/:id/preview": {nobodyHere, ""},
		"POST /v1/turns/:id/renew":   {nobodyHere, ""},
		"POST /v1/turns/:id/release": {nobodyHere, ""},
		"POST /v1/turns/:id/fail":    {nobodyHere, ""},

		"GET /v1/sign-in-methods":           {anyone, ""},
		"POST /v1/invitation":               {anyone, ""},
		"POST /v1/sso":                      {anyone, ""},
		"GET /v1/sso/callback":              {anyone, ""},
		"POST /v1/session":                  {nobodyHere, ""},
		"DELETE /v1/session":                {anyone, ""},
		"GET /v1/session":                   {everyReader, ""},
		"POST /v1/sign-in-links":            {everyReader, ""},
		"GET /v1/account":                   {everyReader, ""},
		"PUT /v1/account/password":          {everyReader, `{"current": "` + password + `"}`},
		"GET /v1/account/tokens":            {everyReader, ""},
		"POST /v1/account/tokens":           {everyReader, ""},
		"DELETE /v1/account/tokens/:id":     {everyReader, ""},
		"GET /v1/account-changes":           {ownersWhoRead, ""},
		"GET /v1/operators":                 {ownersWhoRead, ""},
		"POST /v1/operators":                {owners, ""},
		"PATCH /v1/operators/:id":           {owners, ""},
		"DELETE /v1/operators/:id":          {owners, ""},
		"POST /v1/operators/:id/invitation": {owners, ""},

		"GET /v1/conversations":                     {everyReader, ""},
		"GET /v1/conversations/:id":                 {channelReaders, ""},
		"GET /v1/conversations/:id/entries":         {channelReaders, ""},
		"GET /v1/conversations/:id/preview":         {channelReaders, ""},
		"GET /v1/conversations/:id/turns":           {channelReaders, ""},
		"GET /v1/conversations/:id/takeovers":       {channelReaders, ""},
		"POST /v1/conversations/:id/takeover":       {channelWriters, ""},
		"POST /v1/conversations/:id/handback":       {channelWriters, ""},
		"POST /v1/conversations/:id/dismiss":        {channelWriters, ""},
		"POST /v1/conversations/:id/close":          {channelWriters, ""},
		"POST /v1/conversations/:id/reopen":         {channelWriters, ""},
		"POST /v1/conversations/:id/release":        {channelWriters, ""},
		"POST /v1/conversations/:id/messages":       {channelWriters, `{"text": "Hello"}`},
		"POST /v1/conversations/:id/ban":            {channelWriters, ""},
		"DELETE /v1/conversations/:id/ban":          {channelWriters, ""},
		"DELETE /v1/conversations/:id":              {channelOwners, ""},
		"DELETE /v1/conversations/:id/entries/:seq": {channelOwners, ""},

		"POST /v1/conversations":                 {everyWriter, ""},
		"POST /v1/conversations/bulk":            {everyWriter, ""},
		"POST /v1/conversations/:id/assign":      {channelWriters, `{"operator": null}`},
		"POST /v1/conversations/:id/snooze":      {channelWriters, `{"until": null}`},
		"PUT /v1/conversations/:id/tags/:tag":    {channelWriters, ""},
		"DELETE /v1/conversations/:id/tags/:tag": {channelWriters, ""},
		"PUT /v1/conversations/:id/presence":     {channelWriters, ""},
		"DELETE /v1/conversations/:id/presence":  {channelWriters, ""},
		"GET /v1/tags":                           {everyReader, ""},
		"GET /v1/team":                           {everyReader, ""},
		"PUT /v1/away":                           {everyWriter, ""},
		"DELETE /v1/away":                        {everyWriter, ""},
		"GET /v1/stats/comparison":               {everyReader, ""},
		"GET /v1/contacts":                       {everyReader, ""},
		"GET /v1/contacts/:id":                   {channelReaders, ""},
		"GET /v1/contacts/:id/export":            {channelOwnersWhoRead, ""},
		"PATCH /v1/contacts/:id":                 {channelWriters, `{"name": "Renamed"}`},
		"POST /v1/contacts/:id/merge":            {channelWriters, `{"with": "contact_1"}`},
		"POST /v1/contacts/:id/split":            {channelWriters, `{"channel": "app", "party_id": "known"}`},
		"DELETE /v1/contacts/:id":                {channelOwners, ""},

		"GET /v1/stream":                   {everyReader, ""},
		"POST /v1/markdown":                {everyReader, ""},
		"GET /v1/queues":                   {everyReader, ""},
		"GET /v1/stats":                    {everyReader, ""},
		"GET /v1/agents":                   {everyReader, ""},
		"GET /v1/channels":                 {everyReader, ""},
		"GET /v1/channels/:id/events":      {channelReaders, ""},
		"GET /v1/held":                     {everyReader, ""},
		"GET /v1/bans":                     {everyReader, ""},
		"DELETE /v1/bans/:id":              {channelWriters, ""},
		"GET /v1/deliveries":               {everyReader, ""},
		"POST /v1/deliveries/:id/approve":  {channelWriters, ""},
		"POST /v1/deliveries/:id/withdraw": {channelWriters, ""},
		"POST /v1/deliveries/:id/retry":    {channelWriters, ""},
		"POST /v1/deliveries/retry":        {everyWriter, `{"all": true}`},
		"GET /v1/turns":                    {everyReader, ""},
		"POST /v1/turns/:id/retry":         {channelWriters, ""},
		"POST /v1/turns/retry":             {everyWriter, `{"all": true}`},
		"GET /v1/quarantine":               {everyReader, ""},
		"POST /v1/quarantine/:id/release":  {channelWriters, ""},
		"POST /v1/quarantine/:id/discard":  {channelWriters, ""},
		"POST /v1/quarantine/release":      {everyWriter, `{"all": true}`},
		"POST /v1/quarantine/discard":      {everyWriter, ""},

		"GET /v1/inbox":              {everyReader, ""},
		"POST /v1/inbox":             {everyWriter, ""},
		"GET /v1/inbox/count":        {everyReader, ""},
		"GET /v1/inbox/metrics":      {everyReader, ""},
		"GET /v1/inbox/:id":          {channelReaders, ""},
		"POST /v1/inbox/:id/read":    {channelReaders, ""},
		"POST /v1/inbox/:id/unread":  {channelReaders, ""},
		"POST /v1/inbox/:id/archive": {channelReaders, ""},
		"POST /v1/inbox/archive":     {everyReader, ""},

		"GET /v1/saved-replies":                    {everyReader, ""},
		"POST /v1/saved-replies":                   {everyWriter, ""},
		"PUT /v1/saved-replies/:id":                {everyWriter, ""},
		"DELETE /v1/saved-replies/:id":             {everyWriter, ""},
		"GET /v1/knowledge":                        {everyReader, ""},
		"GET /v1/knowledge/:id/search":             {everyReader, ""},
		"GET /v1/knowledge/:id/answers":            {everyReader, ""},
		"POST /v1/knowledge/:id/answers":           {everyWriter, ""},
		"PATCH /v1/knowledge/:id/answers/:answer":  {everyWriter, ""},
		"DELETE /v1/knowledge/:id/answers/:answer": {everyWriter, ""},
		"GET /v1/gaps":                             {everyReader, ""},
		"POST /v1/gaps/:id/dismiss":                {everyWriter, ""},
	}
}

// The kinds of caller, in the order in which they knock: those who may change the most come last.
const (
	aStranger        = "a stranger"
	aVisitor         = "a visitor"
	anAgent          = "an agent"
	readOnlyOwner    = "a read-only owner"
	otherOperator    = "an operator of other channels"
	aPlainOperator   = "an operator"
	anOwner          = "an owner"
	confidentialWord = "Confidential"
)

// refusal returns the status that a caller must get, or 0 if they must get in.
func (a access) refusal(caller string) int {
	isOperator := caller != aStranger && caller != aVisitor && caller != anAgent
	changes := a == everyWriter || a == owners || a == channelWriters || a == channelOwners
	forOwners := a == ownersWhoRead || a == owners || a == channelOwnersWhoRead || a == channelOwners
	switch {
	case a == anyone, a == visitors && caller == aVisitor, a == pullAgents && caller == anAgent:
		return 0
	case a < everyReader, !isOperator:
		return http.StatusUnauthorized
	case caller == otherOperator && a >= channelReaders:
		return http.StatusNotFound
	case caller == readOnlyOwner && changes, forOwners && caller != anOwner && caller != readOnlyOwner:
		return http.StatusForbidden
	}
	return 0
}

func TestEveryRouteAdmitsOnlyItsCallers(t *testing.T) {
	t.Parallel()
	r := newRig(t, dbtest.Chosen(t), setup{
		pull: true, agentKeys: "max_attempts: 1,", channelKeys: "mode: approve, limits: {chars_per_message: 50},",
		more: "  site: {kind: widget}\n" + behindProxy,
	})
	callers := []struct{ kind, token string }{
		{aStranger, ""},
		{aVisitor, r.As("").Post("/widget/site/visitors", "{}").Text("token")},
		{anAgent, apptest.WorkerToken},
		{readOnlyOwner, hire(r.Client, `{"id": "auditor", "roles": ["owner"], "read_only": true}`).token()},
		{otherOperator, hire(r.Client, `{"id": "other", "channels": ["site"]}`).token()},
		{aPlainOperator, apptest.ColleagueToken},
		{anOwner, apptest.OwnerToken},
	}
	fixtures, table := makeFixtures(r), doors()
	for _, route := range routesInOrder(r) {
		d, listed := table[route]
		delete(table, route)
		if strings.HasPrefix(route, "OPTIONS /widget/") {
			d, listed = door{anyone, ""}, true // a browser's preflight carries no credential
		}
		if !listed {
			t.Errorf("%s is missing from the table", route)
			continue
		}
		method, pattern, _ := strings.Cut(route, " ")
		found := false
		for _, caller := range callers {
			status, body := knock(r.As(caller.token), method, fixtures.fill(pattern), d.body)
			want := d.access.refusal(caller.kind)
			forbidden := status == http.StatusForbidden && gjson.Get(body, "code").Str != "banned" // which is the party
			turnedAway := status == http.StatusUnauthorized || forbidden || status >= 500
			if (want == 0 && turnedAway) || (want != 0 && status != want) {
				t.Errorf("%s: %s got %d %.200s, want %v", route, caller.kind, status, body, want)
			}
			if caller.kind == otherOperator && fixtures.leakIn(body) != "" {
				t.Errorf("%s shows %s to %s", route, fixtures.leakIn(body), caller.kind)
			}
			found = found || (want == 0 && status != http.StatusNotFound)
		}
		if d.access >= channelReaders && !found {
			t.Errorf("%s was not found for anyone, so it needs a fixture", route)
		}
	}
	for route := range table {
		t.Errorf("%s is in the table, and is no route", route)
	}
}

// routesInOrder enumerates the router: reading first, and last what deletes the most.
func routesInOrder(r *rig) []string {
	routes := r.Routes()
	phase := func(route string) int {
		switch {
		case strings.HasPrefix(route, "GET "):
			return 0
		case route == "DELETE /v1/conversations/:id":
			return 2
		case route == "DELETE /v1/contacts/:id":
			return 3
		}
		return 1
	}
	slices.SortFunc(routes, func(a, b string) int { return cmp.Or(phase(a)-phase(b), cmp.Compare(a, b)) })
	return routes
}

// fixtures maps a collection to the id of one of its things on the channel app.
type fixtures map[string]string

func makeFixtures(r *rig) fixtures {
	main := r.post("drafted", confidentialWord).Text("conversation_id")
	r.nextTurn().say(confidentialWord)
	r.post("dead", confidentialWord)
	dead := r.nextTurn()
	dead.do("fail", `{"error": "broken"}`).Expect(http.StatusOK)
	r.Post(r.open("banned", confidentialWord)+"/ban", "").Expect(http.StatusOK)
	r.Say("app", "long", "long", strings.Repeat(confidentialWord, 9)).Expect(http.StatusUnprocessableEntity)
	f := fixtures{"conversations": main, "turns": dead.Text("id")}
	for _, list := range []string{"deliveries", "bans", "quarantine"} {
		f[list] = r.Get("/v1/" + list).Text("items.0.id")
	}
	f["contacts"] = r.Get(r.open("known", confidentialWord)).Text("contact_id")
	f["inbox"] = r.Get("/v1/inbox").Text(`items.#(kind=="draft_waiting").id`)
	return f
}

func (f fixtures) fill(pattern string) string {
	path := strings.NewReplacer(
		"/hooks/:channel", "/hooks/app", "/channels/:id", "/channels/app", ":channel", "site", ":seq", "1", "*", "x",
	).Replace(pattern)
	for collection, id := range f {
		path = strings.Replace(path, "/"+collection+"/:id", "/"+collection+"/"+id, 1)
	}
	return regexp.MustCompile(`:\w+`).ReplaceAllString(path, "x")
}

func (f fixtures) leakIn(body string) string {
	for _, id := range f {
		if strings.Contains(body, `"`+id+`"`) {
			return id
		}
	}
	if strings.Contains(body, confidentialWord) {
		return confidentialWord
	}
	return ""
}

// knock follows no redirect, and leaves a stream once it has begun.
func knock(c *apptest.Client, method, path, body string) (status int, answer string) {
	ctx, cancel := context.WithTimeout(c.T.Context(), apptest.Patience)
	defer cancel()
	request, _ := http.NewRequestWithContext(ctx, method, c.URL+path, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-Forwarded-For", newAddress())
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := c.HTTP.Transport.RoundTrip(request)
	if err != nil {
		c.T.Fatalf("%s %s: %v", method, path, err)
	}
	defer response.Body.Close()
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		return response.StatusCode, ""
	}
	read, _ := io.ReadAll(response.Body) // what has come is enough to judge
	return response.StatusCode, string(read)
}
