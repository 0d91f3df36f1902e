package browsertest

import (
	"errors"
	"fmt"
	"math"
	"time"
)

// doubleClickTime is the longest gap within a double click on common systems.
const doubleClickTime = 500 * time.Millisecond

// doubleTapReach is more than the pixels within which Chromium counts two taps as a series.
const doubleTapReach = 30

// tapMade is where and when a finger was put down.
type tapMade struct {
	point
	at time.Time
}

// Click clicks the middle of the selector's first match, or taps it after [Tab.Phone].
// It waits until that is visible, enabled, in view, at rest and not covered.
func (d Document) Click(selector string) {
	d.tab.t.Helper()
	d.operate(selector, d.tab.clickOnce)
}

// DoubleClick is a [Document.Click] and, after gap, another on the same point, whatever is there by then.
func (d Document) DoubleClick(selector string, gap time.Duration) {
	d.tab.t.Helper()
	d.operate(selector, func(at point) error {
		if err := d.tab.clickOnce(at); err != nil {
			return err
		}
		time.Sleep(gap)
		switch {
		case d.tab.screen.touch:
			return d.tab.tap(at)
		case gap < doubleClickTime:
			return d.tab.driver.click(at, 2)
		}
		return d.tab.clickOnce(at)
	})
}

// Wheel turns the mouse wheel over an element, downward for a positive deltaY.
// The browser scrolls in its own time, so await the outcome.
func (d Document) Wheel(selector string, deltaY int) {
	d.tab.t.Helper()
	var at point
	err := retry(d.tab.patience, func() (err error) {
		at, err = d.locate("locate(() => " + Find(selector) + ")")
		return err
	})
	if err != nil {
		d.tab.must(fmt.Errorf("cannot scroll over %s: %w", selector, err))
	}
	d.tab.must(d.tab.driver.hover(at))
	d.tab.must(d.tab.driver.wheel(at, deltaY))
}

// clickOnce never makes the second of a series. The browser counts taps itself, by their place and time.
func (tab *Tab) clickOnce(at point) error {
	if !tab.screen.touch {
		return tab.driver.click(at, 1)
	}
	if last := tab.lastTap; math.Hypot(at.X-last.X, at.Y-last.Y) < doubleTapReach {
		time.Sleep(time.Until(last.at.Add(doubleClickTime)))
	}
	return tab.tap(at)
}

func (tab *Tab) tap(at point) error {
	err := tab.driver.tap(at)
	tab.lastTap = tapMade{at, time.Now()}
	return err
}

func (d Document) operate(selector string, gesture func(point) error) {
	d.tab.t.Helper()
	if err := d.strike(Find(selector), d.tab.patience, gesture); err != nil {
		d.tab.must(fmt.Errorf("cannot click %s: %w", selector, err))
	}
}

// strike makes a gesture on the element that an expression gives, as soon as a person could.
func (d Document) strike(element string, limit time.Duration, gesture func(point) error) error {
	var gestureErr error
	err := retry(limit, func() error {
		at, err := d.locate("aim(() => " + element + ")")
		if err != nil {
			return err
		}
		if !d.tab.screen.touch {
			if err := d.tab.driver.hover(at); err != nil {
				return err
			}
		}
		gestureErr = gesture(at) // never repeated, since a part of it may have counted
		// No answer means that the click led away from the page.
		if missed, _ := ask[string](d, "aim.js", "missed()"); missed != "" {
			return errors.New(missed)
		}
		return nil
	})
	return errors.Join(err, gestureErr)
}

// spot is where an element can be reached, or why it cannot.
type spot struct {
	point
	Obstacle string
}

// locate makes a call that gives a spot, and returns its place in the tab.
func (d Document) locate(call string) (point, error) {
	found, err := ask[spot](d, "aim.js", call)
	if err != nil {
		return point{}, err
	}
	if found.Obstacle != "" {
		return point{}, errors.New(found.Obstacle)
	}
	if d.framed {
		return d.tab.locate(fmt.Sprintf("throughFrame(%f, %f)", found.X, found.Y))
	}
	return found.point, nil
}
