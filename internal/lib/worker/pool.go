package worker

import (
	"context"
	"sync"
	"time"
)

// Pools holds pools by name, so that a limit still counts the jobs from before a reload. The zero value is ready.
type Pools struct {
	mu     sync.Mutex
	byName map[string]*Pool
}

// Pool returns the pool of a name, which from now on has size slots.
func (ps *Pools) Pool(name string, size int) *Pool {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if ps.byName == nil {
		ps.byName = map[string]*Pool{}
	}
	if ps.byName[name] == nil {
		ps.byName[name] = &Pool{freed: make(chan struct{})}
	}
	p := ps.byName[name]
	p.change(func() { p.size = size })
	return p
}

// Pool bounds the jobs that run at once.
type Pool struct {
	mu         sync.Mutex
	size, used int
	// freed is closed, and replaced, whenever there may be room.
	freed chan struct{}
}

func (p *Pool) change(fn func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	fn()
	close(p.freed)
	p.freed = make(chan struct{})
}

// reserve waits for a slot, takes all that are free and returns how many, or 0 once ctx ends.
func (p *Pool) reserve(ctx context.Context) int {
	for {
		p.mu.Lock()
		free, freed := max(0, p.size-p.used), p.freed
		p.used += free
		p.mu.Unlock()
		if free > 0 {
			return free
		}
		select {
		case <-freed:
		case <-ctx.Done():
			return 0
		}
	}
}

// Release gives reserved slots back.
func (p *Pool) Release(slots int) { p.change(func() { p.used -= slots }) }

// Claim takes up to most jobs, and says how long it is until more may be due.
type Claim[Job any] func(ctx context.Context, most int) ([]Job, time.Duration, error)

// Feed is a [Loop]'s step that claims as many jobs as the pool has room for, and runs each under running.
func Feed[Job any](p *Pool, running *sync.WaitGroup, claim Claim[Job], run func(Job)) Step {
	return func(ctx context.Context) (time.Duration, error) {
		free := p.reserve(ctx)
		if free == 0 {
			return 0, nil
		}
		jobs, wait, err := claim(ctx, free)
		p.Release(free - len(jobs))
		for _, job := range jobs {
			running.Go(func() {
				defer p.Release(1)
				run(job)
			})
		}
		return wait, err
	}
}
