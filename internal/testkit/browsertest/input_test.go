package browsertest_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"chatgateway/internal/testkit/browsertest"
)

func TestInput(t *testing.T) {
	inEachBrowser(t, scenarios{
		"waits": clickWaits, "obstacles": clickNamesItsObstacle, "shift": clickFollowsALateShift, "tap": clickIsATap,
		"frame": inputReachesAFrame, "double": doubleClickCounts, "wheel": wheelScrolls, "keys": keysAreReal,
		"targets": smallTargetsFail, "slip": clickFollowsAShiftDuringThePress, "taps": twoTapsAreNoSeries,
	})
}

func clickWaits(t *testing.T, browser *browsertest.Browser) {
	tab := show(t, browser, `<button hidden>Save all</button><button>Other</button><p style="height: 3000px"></p>
		<main></main><script>
		const states = ["hidden", "disabled", 'aria-disabled="true"', 'aria-busy="true"', ""];
		const timer = setInterval(() => {
			document.querySelector("main").innerHTML =
				'<button onclick="heard.push(states.length)" ' + states.shift() + ">Save\n all (2)</button>";
			if (!states.length) clearInterval(timer);
		}, 120);
		</script>`)
	tab.Click("button :text(Save all (2))")
	tab.AwaitValue("heard", "[0]")
}

func clickFollowsAShiftDuringThePress(t *testing.T, browser *browsertest.Browser) {
	tab := show(t, browser, `<button onmousedown="this.style.marginTop = '100px'" onclick="heard.push(1)">Go</button>`)
	tab.Click("button")
	tab.AwaitValue("heard", "[1]")
}

func clickNamesItsObstacle(t *testing.T, browser *browsertest.Browser) {
	for selector, obstacle := range map[string]string{
		"#under": "covered by div#veil", "#off": "disabled", "#restless": "keeps moving", "#none": "nothing matches",
	} {
		expectFailures(t, func(t testing.TB) {
			tab := show(t, browser, `<style>@keyframes drift { to { translate: 900px } }</style>
				<button id="off" disabled>Off</button>
				<button id="restless" style="animation: drift 20s linear">Go</button>
				<p style="position: relative"><button id="under">Under</button></p>
				<div id="veil" style="position: fixed; inset: 40px 0 0"></div>`)
			tab.Await(`document.querySelector("#restless").getAnimations()[0].currentTime > 0`)
			tab.SetPatience(200 * time.Millisecond)
			tab.Click(selector)
		}, obstacle)
	}
}

func clickFollowsALateShift(t *testing.T, browser *browsertest.Browser) {
	tab := show(t, browser, `<style>button:not([hidden]) { display: block }</style>
		<button id="late" hidden onclick="heard.push('late')">Wrong</button>
		<button id="meant" onmouseover="late.hidden = false" onclick="heard.push('meant')">Right</button>`)
	tab.Click("#meant")
	tab.AwaitValue("heard.join()", "meant")
}

func clickIsATap(t *testing.T, browser *browsertest.Browser) {
	tab := show(t, browser, `<button onpointerdown="heard.push(event.pointerType)" onclick="heard.push('click')">Go`)
	tab.Phone(390, 844)
	if browser.Name() == "chromium" {
		tab.Await(`matchMedia("(pointer: coarse) and (hover: none)").matches`)
	}
	tab.Click("button")
	tab.Resize(900, 700)
	tab.Await(`!matchMedia("(pointer: coarse)").matches`)
	tab.Click("button")
	if got := tab.Eval("heard.join()").String(); got != "touch,click,mouse,click" {
		t.Errorf("the page heard %s", got)
	}
}

const framedPage = `<div id="host" style="margin: 900px 40px"></div><div id="veil"></div><script>
	host.attachShadow({mode: "open"}).innerHTML = '<iframe src="OTHER/inner" style="border: 20px solid"></iframe>'
	</script>`

func inputReachesAFrame(t *testing.T, browser *browsertest.Browser) {
	s := newSite(t, framedPage)
	s.page("/inner", `<p style="height: 400px"></p><input id="text"><input id="file" type="file" hidden>`)
	path := filepath.Join(t.TempDir(), "note.txt")
	if err := os.WriteFile(path, []byte("note"), 0o600); err != nil {
		t.Fatal(err)
	}
	expectFailures(t, func(t testing.TB) {
		tab := browser.Tab(t)
		frame := tab.Frame()
		for _, resize := range []func(int64, int64){tab.Resize, tab.Phone} {
			resize(400, 700)
			tab.Go(s.URL)
			frame.Type("#text", "pasted ")
			tab.Press("and typed")
			frame.AwaitValue("text.value", "pasted and typed")
		}
		frame.Choose("#file", path)
		frame.AwaitValue("file.files[0].text()", "note")
		tab.Eval(`veil.style = "position: fixed; inset: 0"`)
		tab.SetPatience(200 * time.Millisecond)
		frame.Click("#text")
	}, "covered by div#veil")
}

func doubleClickCounts(t *testing.T, browser *browsertest.Browser) {
	tab := show(t, browser, `<body onclick="heard.push(event.target.id + event.detail)">
		<button id="a" onclick="this.hidden = true">Same</button><button id="b">Same</button>`)
	tab.DoubleClick("#a", 30*time.Millisecond)
	tab.DoubleClick("#b", 600*time.Millisecond)
	tab.AwaitValue("heard.join()", "a1,b2,b1,b1")
}

func twoTapsAreNoSeries(t *testing.T, browser *browsertest.Browser) {
	tab := show(t, browser, `<button onclick="heard.push(event.detail)">Go`)
	tab.Phone(390, 844)
	tab.Click("button")
	tab.Click("button")
	tab.AwaitValue("heard.join()", "1,1")
}

func wheelScrolls(t *testing.T, browser *browsertest.Browser) {
	tab := show(t, browser, `<div id="list" style="height: 200px; overflow: auto"><p style="height: 2000px">`)
	tab.Wheel("#list", 150)
	tab.AwaitValue("list.scrollTop", "150")
}

func keysAreReal(t *testing.T, browser *browsertest.Browser) {
	tab := show(t, browser, `<textarea id="field"></textarea><script>field.onkeydown = (event) => {
		heard.push(event.key);
		if ("xñ".includes(event.key) || (event.key === "Enter" && !event.shiftKey)) event.preventDefault();
	}</script>`)
	tab.Click("#field")
	tab.Press("axñéćЁ日?" + kb.Enter + kb.ArrowLeft + kb.Backspace + kb.End)
	tab.Press(kb.Enter, kb.ModifierShift)
	tab.AwaitValue("field.value", "aéćЁ?\n")
	tab.AwaitValue(`heard.join(" ")`, "a x ñ é ć Ё 日 Shift ? Enter ArrowLeft Backspace End Shift Enter")
	tab.Press("a", kb.ModifierCtrl)
	tab.Press("Z 😀")
	tab.AwaitValue("field.value", "Z 😀")
}

func smallTargetsFail(t *testing.T, browser *browsertest.Browser) {
	expectFailures(t, func(t testing.TB) {
		tab := show(t, browser, `<button style="width: 44px; height: 44px">Big</button><button hidden>Hidden</button>
			<button style="width: 90px; height: 43px">Flat</button>
			<label style="display: block; height: 44px"><input type="checkbox"> Wrapped</label>
			<p>Read <b><a href="#terms">the terms</a></b> first.</p><p><a href="#alone">Alone</a></p>`)
		tab.ExpectTouchTargets()
	}, `"Flat" is 90×43`, `"Alone"`)
}
