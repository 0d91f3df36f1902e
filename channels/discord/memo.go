package discord

import "sync"

const memoGeneration = 4096

// memo is a map for concurrent use that forgets its older half when it is full.
type memo[K comparable, V any] struct {
	mu         sync.Mutex
	young, old map[K]V
}

func newMemo[K comparable, V any]() *memo[K, V] { return &memo[K, V]{young: map[K]V{}} }

func (m *memo[K, V]) get(key K) (V, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	value, known := m.young[key]
	if !known {
		value, known = m.old[key]
	}
	return value, known
}

func (m *memo[K, V]) put(key K, value V) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.young) >= memoGeneration {
		m.young, m.old = map[K]V{}, m.young
	}
	m.young[key] = value
}
