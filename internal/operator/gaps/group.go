package gaps

import (
	"cmp"
	"slices"

	"chatgateway/internal/lib/terms"
)

// alike is the share of their terms that two questions must have in common, by Dice's measure.
const alike = 0.6

// group puts like questions together, most asked first. Each joins the oldest question that it is most like,
// so that a group keeps its first member, and with that its id. asked is oldest first.
func group(asked []Asking) (groups [][]Asking) {
	var firsts [][]string
	holders := map[string][]int{}
	for _, a := range asked {
		stems := stemsOf(a.Question)
		shared := map[int]int{}
		for _, stem := range stems {
			for _, g := range holders[stem] {
				shared[g]++
			}
		}
		best, bestShare := len(groups), alike
		for g, common := range shared {
			share := 2 * float64(common) / float64(len(stems)+len(firsts[g]))
			if share > bestShare || share == bestShare && g < best {
				best, bestShare = g, share
			}
		}
		if best == len(groups) {
			groups, firsts = append(groups, nil), append(firsts, stems)
			for _, stem := range stems {
				holders[stem] = append(holders[stem], best)
			}
		}
		groups[best] = append(groups[best], a)
	}
	slices.SortFunc(groups, func(a, b []Asking) int {
		return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(b[len(b)-1].row, a[len(a)-1].row))
	})
	return groups
}

func stemsOf(question string) []string {
	var english terms.Language
	stems := english.Stems(question)
	if len(stems) == 0 {
		stems = terms.Words(question)
	}
	slices.Sort(stems)
	return slices.Compact(stems)
}
