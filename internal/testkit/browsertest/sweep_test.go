package browsertest_test

import (
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"chatgateway/internal/testkit/browsertest"
)

func TestSweep(t *testing.T) {
	inEachBrowser(t, scenarios{
		"dead": sweepCatchesDeadControls, "sound": sweepPassesSoundControls, "depth": sweepFindsHiddenControls,
		"deleted": sweepCopesWithADeletedPage,
	})
}

// restless polls and redraws all the time, which must not pass for the work of a control.
// After a stall, its next poll is due right behind any timer that the control has set.
const restless = `<p id="clock"></p><script>setInterval(async () => {
	await fetch("/poll").catch(() => {}); // leaving the page cuts it off
	clock.append(".");
}, 150);
function stall() { for (const end = Date.now() + 200; Date.now() < end;); }</script>`

func sweepCatchesDeadControls(t *testing.T, browser *browsertest.Browser) {
	expectFailures(t, func(t testing.TB) {
		s := newSite(t, `<a href="#/dead" onclick="return false">Dead link</a>
			<a href="#/promised" onclick="history.replaceState(0, '', '?other'); return false">Astray</a>
			<a href="OTHER/" target="_blank" onclick="return false">Dead outside</a>
			<a href="/absent" download>Lost file</a>
			<button onfocus="this.className = 'focused'">Dead button</button>
			<button onclick="this.ariaBusy = true; setTimeout(() => this.ariaBusy = null, 50)">Only busy</button>
			<button onclick="setTimeout(() => {}); stall()">Only slow</button>
			<div onclick="this.innerHTML += ''"><button>Only redrawn</button></div>
			<select aria-label="Dead select"><option>A<option>B</select>
			<label><input type="checkbox" onclick="return false">Stuck box</label>
			<p style="position: relative"><button>Under</button>
				<i id="veil" style="position: absolute; inset: 0"></i></p>
			`+restless)
		s.page("/poll", "")
		tab := browser.Tab(t)
		tab.Allow("404 GET " + s.URL + "/absent")
		tab.Go(s.URL)
		tab.SetPatience(8 * time.Second)
		tab.Sweep(browsertest.SweepOptions{})
	}, `"Dead link"`, `"Astray"`, `"Dead outside"`, "answers 404", `"Dead button"`, `"Only busy"`, `"Only slow"`,
		`"Only redrawn"`, `"Dead select"`, `"Stuck box"`, "covered by i#veil")
}

func sweepPassesSoundControls(t *testing.T, browser *browsertest.Browser) {
	s := newSite(t, `<a href="/">This page</a> <a href="/moved">Moved</a> <a href="OTHER/outside">Outside</a>
		<a href="/next" target="_blank">New tab</a> <a href="#top" style="position: absolute; left: -999px">Skip</a>
		<button onclick="fetch('/next')">Request</button>
		<button onclick="new Promise((on) => setTimeout(on, 200)).then(() => said.append('late'))">Late</button>
		<button onclick="window.open('OTHER/outside')">Window</button>
		<button onclick="location.href = 'OTHER/outside'">Away</button>
		<button onclick="file.click()">Attach</button><input id="file" type="file" hidden>
		<button onclick="field.focus()">Write</button><input id="field">
		<label><input type="checkbox">Box</label>
		<select aria-label="Select" onchange="said.append(this.value)"><option>A<option>B</select>
		<button name="leave" onclick="throw new Error('pressed')">Sign out</button><button disabled>Off</button>
		<details><summary>More</summary><button onclick="said.append('in')">Inside</button></details><p id="said">`)
	s.page("/next", `<button onclick="this.remove()">Next page</button>`)
	s.Handle("/moved", http.RedirectHandler("/next", http.StatusFound))
	var followed atomic.Bool
	s.HandleFunc("/outside", func(http.ResponseWriter, *http.Request) { followed.Store(true) })
	tab := browser.Tab(t)
	tab.Go(s.URL)
	swept := tab.Sweep(browsertest.SweepOptions{Leave: []string{"button :text(Sign out)"}})
	expectControls(t, swept.Operated, "Moved", "Outside", "New tab", "Request", "Late", "Window", "Away", "Attach",
		"Write", "Box", "Select", "More", "Inside", "Next page")
	expectControls(t, swept.NotReached)
	if followed.Load() {
		t.Error("the sweep went to another origin")
	}
}

// drawerApp keeps its links behind a button, and has rows that a dialog deletes.
const drawerApp = `<nav id="drawer" hidden style="position: fixed; inset: 0; background: white">
		<a href="#/home">Home</a> <a href="#/rows">Rows</a></nav>
	<button aria-expanded="false" onclick="drawer.hidden = false">Menu</button><main id="main"></main>
	<dialog id="question" aria-label="Delete?"><form method="dialog" onsubmit="sessionStorage.gone = 1; draw()">
		<button type="button" onclick="question.close()">Cancel</button><button>Accept</button></form></dialog>
	<script>
	const row = '<li><button name="delete" onclick="question.showModal()">Delete</button></li>';
	const rows = row.repeat(3) + '<button name="all" onclick="this.remove()">Delete all</button>';
	const draw = () => main.innerHTML = location.hash === "#/rows" && !sessionStorage.gone ? rows : "";
	onhashchange = () => { drawer.hidden = true; draw() };
	draw();
	</script>`

func sweepFindsHiddenControls(t *testing.T, browser *browsertest.Browser) {
	tab := browser.Tab(t)
	tab.Phone(390, 844)
	tab.Go(newSite(t, drawerApp).URL + "#/home")
	swept := tab.Sweep(browsertest.SweepOptions{Last: []string{"[name=all]"}})
	expectControls(t, swept.Operated, "Menu", "Rows", "Menu", "Home", "Delete", "Cancel", "Accept")
	expectControls(t, swept.NotReached, "Delete all")
}

func sweepCopesWithADeletedPage(t *testing.T, browser *browsertest.Browser) {
	s := newSite(t, `<a href="/thing">Thing</a>`)
	s.page("/form", `<form method="post" action="/delete"><button>Delete</button><button>Archive</button></form>`)
	var deleted atomic.Bool
	s.HandleFunc("/thing", func(w http.ResponseWriter, r *http.Request) {
		if deleted.Load() {
			http.NotFound(w, r)
			return
		}
		r.URL.Path = "/form"
		s.ServeHTTP(w, r)
	})
	s.HandleFunc("/delete", func(w http.ResponseWriter, r *http.Request) {
		deleted.Store(true)
		http.Redirect(w, r, "/", http.StatusSeeOther)
	})
	tab := browser.Tab(t)
	tab.Go(s.URL)
	swept := tab.Sweep(browsertest.SweepOptions{})
	expectControls(t, swept.Operated, "Thing", "Delete")
	expectControls(t, swept.NotReached, "Archive")
}

func expectControls(t *testing.T, lines []string, want ...string) {
	t.Helper()
	var got []string
	for _, line := range lines {
		got = append(got, strings.Split(line, `"`)[1])
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("controls = %q, want %q", got, want)
	}
}
