package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"chatgateway/internal/lib/backoff"
	"chatgateway/internal/tools/quiz"
)

// knowledge makes one run at each size, since what is found does not vary.
func (b *bench) knowledge() error {
	corpus := os.Getenv("GATEWAY_CORPUS")
	if corpus == "" {
		fmt.Println("  left out: set GATEWAY_CORPUS to the folder that holds aws-docs and off-topic")
		return nil
	}
	folder, unpacked := filepath.Join(b.dir, "docs"), 0
	for _, copies := range []int{1, 10} {
		for ; unpacked < copies; unpacked++ {
			if err := quiz.Unpack(corpus, filepath.Join(folder, strconv.Itoa(unpacked))); err != nil {
				return err
			}
		}
		s := setup{more: fmt.Sprintf("knowledge:\n  docs: {paths: [%q]}\n", folder)}
		err := b.with("gateway", s, func(p *process) error { return p.takeQuiz(corpus, copies) })
		if err == nil && copies == 1 {
			err = quizPlainBM25(corpus, folder)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *process) takeQuiz(corpus string, copies int) (err error) {
	get := func(path string) gjson.Result {
		body, failure := p.do(withToken(ownerToken, http.MethodGet, path, "", http.StatusOK))
		err = cmp.Or(err, failure)
		return gjson.ParseBytes(body)
	}
	began := time.Now()
	for get("/v1/knowledge").Get("items.0.state").Str == "reading" && backoff.Sleep(p.ctx, 100*time.Millisecond) {
		continue
	}
	base := get("/v1/knowledge").Get("items.0")
	fmt.Printf("  %d× the guides: %s pages and %s passages, read in %.0f s; it listened after %.0f ms\n",
		copies, base.Get("documents"), base.Get("passages"), time.Since(began).Seconds(), milliseconds(p.startUp))
	var took []float64
	score, quizErr := quiz.Take(corpus, func(question string) (paths []string) {
		asked := time.Now()
		found := get("/v1/knowledge/docs/search?limit=5&q=" + url.QueryEscape(question))
		took = append(took, milliseconds(time.Since(asked)))
		for _, path := range found.Get("items.#.path").Array() {
			paths = append(paths, path.Str)
		}
		return paths
	})
	if err := errors.Join(err, quizErr); err != nil {
		return err
	}
	const fairQuestions = 50 // they come first, and cost more than the stray ones
	fmt.Printf("    a search %.1f ms at the median, %.1f at most; %.0f MB resident, %.0f at the peak\n",
		quantile(took[:fairQuestions], 0.5), slices.Max(took), p.megabytes(), p.peakMegabytes())
	if copies == 1 {
		showScore("the gateway", score)
	}
	return nil
}

func showScore(who string, s quiz.Score) {
	fmt.Printf("    %s: first %.0f%%, among five %.0f%%, nothing for %.1f%% of stray questions\n",
		who, s.First, s.AmongFive, s.Silent)
}

// quizPlainBM25 scores the baseline: whole files, and words as they are written.
func quizPlainBM25(corpus, folder string) error {
	const k1, lengthPenalty = 1.2, 0.75
	word := regexp.MustCompile(`[a-z0-9]+`)
	counts, lengths, total := map[string]map[string]float64{}, map[string]float64{}, 0.0
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		page, err := os.ReadFile(path)
		for _, w := range word.FindAllString(strings.ToLower(string(page)), -1) {
			if counts[w] == nil {
				counts[w] = map[string]float64{}
			}
			counts[w][path]++
			lengths[path]++
			total++
		}
		return err
	})
	pages := float64(len(lengths))
	score, quizErr := quiz.Take(corpus, func(question string) []string {
		scores := map[string]float64{}
		for _, w := range word.FindAllString(strings.ToLower(question), -1) {
			holders := float64(len(counts[w]))
			for path, n := range counts[w] {
				length := 1 - lengthPenalty + lengthPenalty*lengths[path]*pages/total
				scores[path] += math.Log(1+(pages-holders+0.5)/(holders+0.5)) * n / (n + k1*length)
			}
		}
		best := slices.SortedFunc(maps.Keys(scores), func(a, b string) int { return cmp.Compare(scores[b], scores[a]) })
		return best[:min(5, len(best))]
	})
	showScore("plain BM25 over whole files", score)
	return errors.Join(err, quizErr)
}
