package main

import (
	"encoding/json"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"net/http"
	"os"
	"slices"
	"time"
)

// lists compares two stores in which each contact has one conversation.
func (b *bench) lists() error {
	figures, sizes := series{}, []int{b.entries / 100, b.entries / 10}
	for _, size := range sizes {
		seeded, err := b.seed("contacts", size, func(n int) int { return n })
		if err != nil {
			return err
		}
		err = b.onCopy(seeded, func(p *process) error {
			err := errors.Join(p.triage(size), p.awaitQuiet())
			for round := 0; round < b.rounds && err == nil; round++ {
				err = p.probe(figures, fmt.Sprint(" at ", size), listProbes(size)...)
			}
			return err
		})
		if err := errors.Join(err, os.Remove(seeded)); err != nil {
			return err
		}
	}
	for _, probe := range listProbes(0) {
		small := fmt.Sprint(probe.name, " at ", sizes[0])
		figures.show(small, "ms")
		figures.show(fmt.Sprint(probe.name, " at ", sizes[1]), "ms", small)
	}
	return nil
}

func listProbes(size int) []probe {
	fixed := func(path string) func(int) request { return func(int) request { return get("%s", path) } }
	anyOne := func(path string) func(int) request {
		return func(int) request { return get(path, 1+mathrand.IntN(size)) }
	}
	return []probe{
		{"contacts", fixed("/v1/contacts")},
		{"a search of contacts", anyOne("/v1/contacts?q=%d")},
		{"a contact", anyOne("/v1/contacts/contact_%d")},
		{"a contact's conversations", anyOne("/v1/conversations?contact=contact_%d")},
		{"a tag's conversations", fixed("/v1/conversations?tag=billing")},
		{"the assigned", fixed("/v1/conversations?assignee=lead&closed=false")},
		{"the snoozed", fixed("/v1/conversations?snoozed=true")},
		{"the tags", fixed("/v1/tags")},
	}
}

// triage tags, assigns and snoozes a fiftieth of the conversations each.
func (p *process) triage(size int) error {
	const share, atOnce = 50, 500
	tomorrow := time.Now().AddDate(0, 0, 1).Format(time.RFC3339)
	for i, action := range []string{
		`"tag", "tag": "billing"`, `"assign", "operator": "lead"`, `"snooze", "until": "` + tomorrow + `"`,
	} {
		var ids []string
		for n := 1 + i; n <= size; n += share {
			ids = append(ids, fmt.Sprint("conv_", n))
		}
		for batch := range slices.Chunk(ids, atOnce) {
			listed, _ := json.Marshal(batch) // strings always marshal
			body := fmt.Sprintf(`{"ids": %s, "action": %s}`, listed, action)
			if err := p.send(withToken(ownerToken, http.MethodPost, "/v1/conversations/bulk", body, http.StatusOK)); err != nil {
				return err
			}
		}
	}
	return nil
}
