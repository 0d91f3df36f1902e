package browsertest

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/tidwall/gjson"
)

// Document is a tab's page or its first frame, across reloads. Selectors are
// CSS, in which " >>> " enters a shadow root.
type Document struct {
	tab    *Tab
	framed bool
}

// Frame returns the document of the page's first frame, which need not exist yet.
func (tab *Tab) Frame() Document { return Document{tab, true} }

type remoteValue struct {
	Value    json.RawMessage
	ObjectID string
}

func (d Document) evaluate(expression string, byValue bool) (remoteValue, error) {
	params := object{"expression": expression, "awaitPromise": true, "returnByValue": byValue}
	if d.framed {
		world, err := d.frameWorld()
		if err != nil {
			return remoteValue{}, err
		}
		params["contextId"] = world
	}
	var answer struct {
		Result           remoteValue
		ExceptionDetails *struct{ Exception struct{ Description string } }
	}
	err := call(d.tab, "Runtime.evaluate", params, &answer)
	if err == nil && answer.ExceptionDetails != nil {
		err = errors.New(answer.ExceptionDetails.Exception.Description)
	}
	return answer.Result, err
}

func (d Document) frameWorld() (int64, error) {
	var tree json.RawMessage
	if err := call(d.tab, "Page.getFrameTree", object{}, &tree); err != nil {
		return 0, err
	}
	d.tab.mu.Lock()
	defer d.tab.mu.Unlock()
	if world, ok := d.tab.worlds[gjson.GetBytes(tree, "frameTree.childFrames.0.frame.id").String()]; ok {
		return world, nil
	}
	return 0, errors.New("the page has no frame")
}

// Eval returns the value of a script, after awaiting it.
func (d Document) Eval(expression string) gjson.Result {
	d.tab.t.Helper()
	result, err := d.evaluate(expression, true)
	d.tab.must(err)
	return gjson.ParseBytes(result.Value)
}

// Await returns once an expression is truthy.
func (d Document) Await(expression string) {
	d.tab.t.Helper()
	d.AwaitValue("Boolean("+expression+")", "true")
}

// AwaitValue returns once an expression gives want: a string as it is, anything else as JSON.
// It asks again and again, which unlike a promise in the page outlives a navigation.
func (d Document) AwaitValue(expression, want string) {
	d.tab.t.Helper()
	deadline := time.Now().Add(patience)
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		result, err := d.evaluate(expression, true)
		got := gjson.ParseBytes(result.Value).String()
		if err == nil && got == want {
			return
		}
		if time.Now().After(deadline) {
			d.tab.must(errors.Join(fmt.Errorf("%s is %q, want %q", expression, got, want), err))
		}
		time.Sleep(pause)
	}
}

// Find returns an expression for the first element that matches a selector.
func Find(selector string) string {
	return quote(selector) + `.split(" >>> ").reduce((node, part) => (node?.shadowRoot ?? node)?.querySelector(part), document)`
}

func quote(text string) string {
	encoded, _ := json.Marshal(text) // a string always encodes
	return string(encoded)
}

// AwaitVisible returns once the selector's first match shows.
func (d Document) AwaitVisible(selector string) {
	d.tab.t.Helper()
	d.Await(Find(selector) + "?.checkVisibility({visibilityProperty: true})")
}

// AwaitText returns once the selector's first match holds text.
func (d Document) AwaitText(selector, text string) {
	d.tab.t.Helper()
	d.AwaitValue(fmt.Sprintf(`(all => all?.includes(%[1]s) ? %[1]s : all)(%s?.textContent)`, quote(text), Find(selector)), text)
}

func (d Document) element(selector string) object {
	d.tab.t.Helper()
	found, err := d.evaluate(Find(selector), false)
	d.tab.must(err)
	return object{"objectId": found.ObjectID}
}

// Click waits for an element to show, and clicks its middle with the mouse.
func (d Document) Click(selector string) {
	d.tab.t.Helper()
	d.AwaitVisible(selector)
	element := d.element(selector)
	d.tab.Command("DOM.scrollIntoViewIfNeeded", element)
	var box struct{ Quads [][8]float64 }
	d.tab.must(call(d.tab, "DOM.getContentQuads", element, &box))
	if len(box.Quads) == 0 {
		d.tab.t.Fatalf("%s takes no room", selector)
	}
	corners := box.Quads[0]
	d.tab.Do(chromedp.MouseClickXY((corners[0]+corners[4])/2, (corners[1]+corners[5])/2))
}

// Type clicks a field and inserts text.
func (d Document) Type(selector, text string) {
	d.tab.t.Helper()
	d.Click(selector)
	d.tab.Command("Input.insertText", object{"text": text})
}

// Choose picks files in a file input.
func (d Document) Choose(selector string, paths ...string) {
	d.tab.t.Helper()
	params := d.element(selector)
	params["files"] = paths
	d.tab.Command("DOM.setFileInputFiles", params)
}
