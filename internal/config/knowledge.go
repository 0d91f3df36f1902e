package config

import (
	"net/url"
	"slices"

	"chatgateway/internal/agents"
	"chatgateway/internal/knowledge"
)

func (b *builder) knowledge(id string, n *node, path string) *knowledge.Settings {
	s := knowledge.DefaultSettings()
	b.section(n, path, &s)
	s.Folder = b.dir
	if s.Publish && s.BaseURL != "" {
		b.faultAt(n, path, "publish", "is for files that have no address of their own; remove it or base_url")
	}
	if s.Publish {
		s.BaseURL = b.config.PublicURL + "/knowledge/" + id
	}
	if slices.Contains(s.Paths, "") {
		b.faultAt(n, path, "paths", "has an empty path; write . for the configuration's own folder")
	}
	hasPassword := func(address string) bool {
		parsed, err := url.Parse(address)
		return err == nil && parsed.User != nil
	}
	if slices.ContainsFunc(s.Sites, hasPassword) {
		b.faultAt(n, path, "sites", "must hold no password, since parties get links to its pages")
	}
	if e := s.Embeddings; e != (knowledge.Embeddings{}) && (e.URL == "" || e.Model == "") {
		b.faultAt(n, path, "embeddings", "needs url and model; leave it out to search by words alone")
	}
	return &s
}

// checkKnowledge sees that an agent's bases exist, and that its kind reads passages.
func (b *builder) checkKnowledge(n *node, path string, a *agents.Agent, reads bool) {
	b.known(n, path, "knowledge", a.Knowledge, b.knowledgeIDs)
	if len(a.Knowledge) > 0 && !reads {
		b.faultAt(n, path, "knowledge", "is not for %s, whose flows look things up by themselves; remove it", a.Kind)
	}
	slices.Sort(a.Knowledge)
	a.Knowledge = slices.Compact(a.Knowledge)
}
