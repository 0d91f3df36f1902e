package knowledge

import (
	"context"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"chatgateway/internal/knowledge/rank"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/payload"
	"chatgateway/sqlstore"
)

const batchPassages = 32

// strayQuestions show how alike a model makes a base's passages and a question that has nothing to do with them.
// Models differ too much for one threshold.
const strayQuestions = `Who won the cup final last year?|How long should I boil an egg?|Will it rain tomorrow?|` +
	`What is the capital of Peru?|Why do cats sleep so much?|Recommend a beach novel.|How tall is a giraffe?|` +
	`When did the Roman Empire fall?|How do I fix a leaking tap?|Is coffee bad for my heart?|Play some jazz.|` +
	`What time is the next train?|How do I tie a bow tie?|Who painted that ceiling?|Can tomatoes grow indoors?|` +
	`How far away is the moon?|What should I give my aunt for her birthday?|How do I get rid of a headache?|` +
	`Are gold prices going up?|What are the rules of chess?|Where did I leave my keys?|How do I change a flat tyre?`

// embed gives the passages and taught answers that lack them their vectors, and reports whether that is done.
func (b *Base) embed(ctx context.Context) (done bool) {
	if b.embedder == nil {
		return true
	}
	s, taught := *b.shelf.Load(), b.taughtNow(ctx)
	if s.embedded && taught.embedded {
		return true
	}
	err := b.embedAll(ctx, s, taught)
	if ctx.Err() == nil {
		b.embedder.noteOutcome(err)
	}
	return err == nil
}

func (b *Base) embedAll(ctx context.Context, s shelf, taught taughtIndex) error {
	strays, err := b.embedder.embed(ctx, batchTime, strings.Split(strayQuestions, "|"))
	if err != nil {
		return err
	}
	job := &embedding{Base: b, dimensions: len(strays[0].Bytes), wanted: map[string]bool{}}
	if taught.index, err = job.withVectors(ctx, taught.index, func(int) {}); err != nil {
		return err
	}
	taught.embedded = true
	b.keepTaught(taught)
	if s.embedded {
		return nil
	}
	if s.index, err = job.withVectors(ctx, s.index, b.embedder.noteProgress); err != nil {
		return err
	}
	s.embedded, s.stray = true, strayLikeness(s.index, strays)
	b.shelf.Store(&s)
	if s.status.State != Ready {
		return nil
	}
	return b.env.dropVectors(ctx, b.id, job.wanted)
}

// strayLikeness passes over the highest, since the documents may be about one of the questions.
func strayLikeness(index *rank.Index, strays []rank.Vector) float64 {
	var nearest []float64
	for _, v := range strays {
		nearest = append(nearest, index.Nearest(v))
	}
	slices.Sort(nearest)
	return nearest[len(nearest)-2]
}

// embedding is one pass over a base.
type embedding struct {
	*Base
	dimensions int
	// wanted holds the keys of the stored vectors that are in use.
	wanted map[string]bool
}

func (e *embedding) withVectors(ctx context.Context, index *rank.Index, progress func(int)) (*rank.Index, error) {
	var texts []func() string
	for d, p := range index.All() {
		texts = append(texts, func() string {
			return payload.Clip(payload.Join("\n", d.Title, strings.Join(p.Headings, " › "), p.Text), embeddedChars)
		})
	}
	vectors, done := make([]rank.Vector, len(texts)), 0
	// In an order of its own, so that gateways which start together share the work.
	for _, batch := range rand.Perm((len(texts) + batchPassages - 1) / batchPassages) {
		from, to := batch*batchPassages, min(len(texts), (batch+1)*batchPassages)
		var words []string
		for _, text := range texts[from:to] {
			words = append(words, text())
		}
		if err := e.fill(ctx, words, vectors[from:to]); err != nil {
			return nil, err
		}
		done += len(words)
		progress(done)
	}
	return index.WithVectors(vectors), nil
}

// keyOf covers the model and its length, since a server may put another model behind a name.
func (e *embedding) keyOf(text string) []byte {
	return stored.Key(e.embedder.Model, strconv.Itoa(e.dimensions), text)
}

// fill takes each text's vector from the store, or else from the model, and stores it.
func (e *embedding) fill(ctx context.Context, texts []string, vectors []rank.Vector) error {
	var missing []int
	var asked []string
	err := e.env.read(ctx, func(tx *sqlstore.Tx) error {
		missing, asked = nil, nil
		for i, text := range texts {
			var packed []byte
			key := e.keyOf(text)
			err := tx.QueryRow(`SELECT vector FROM vectors WHERE base = $1 AND key = $2`, e.id, key).Scan(&packed)
			if err := stored.Optional(err); err != nil {
				return err
			}
			if e.wanted[string(key)], vectors[i] = true, rank.VectorOf(packed); packed == nil {
				missing, asked = append(missing, i), append(asked, text)
			}
		}
		return nil
	})
	if err != nil || len(missing) == 0 || e.env.Beside {
		return err
	}
	made, err := e.ask(ctx, asked)
	if err != nil {
		return err
	}
	return e.env.write(ctx, func(tx *sqlstore.Tx) error {
		for n, i := range missing {
			vectors[i] = made[n]
			_, err := tx.Exec(`INSERT INTO vectors (base, key, vector) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
				e.id, e.keyOf(texts[i]), made[n].Bytes)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// ask tries the texts one by one, and shorter, if the server refuses them together, as it does if one is too long.
func (e *embedding) ask(ctx context.Context, texts []string) ([]rank.Vector, error) {
	vectors, err := e.embedder.embed(ctx, batchTime, texts)
	if err == nil {
		return vectors, nil
	}
	for _, text := range texts {
		var one []rank.Vector
		for chars := embeddedChars; one == nil && chars > embeddedChars/10; chars /= 2 {
			one, err = e.embedder.embed(ctx, batchTime/batchPassages, []string{payload.Clip(text, chars)})
		}
		if err != nil {
			return nil, err
		}
		vectors = append(vectors, one...)
	}
	return vectors, nil
}

// dropVectors deletes a base's vectors but for the wanted.
func (e Env) dropVectors(ctx context.Context, base string, wanted map[string]bool) error {
	var keys [][]byte
	err := e.read(ctx, func(tx *sqlstore.Tx) (err error) {
		keys, err = sqlstore.Query(tx, sqlstore.Column[[]byte], `SELECT key FROM vectors WHERE base = $1`, base)
		return err
	})
	keys = slices.DeleteFunc(keys, func(key []byte) bool { return wanted[string(key)] })
	for batch := range slices.Chunk(keys, 200) {
		if err != nil {
			break
		}
		err = e.write(ctx, func(tx *sqlstore.Tx) (err error) {
			for _, key := range batch {
				if err == nil {
					_, err = tx.Exec(`DELETE FROM vectors WHERE base = $1 AND key = $2`, base, key)
				}
			}
			return err
		})
	}
	return err
}
