package ledger

import (
	"slices"

	"chatgateway/sqlstore"
)

// Team returns everyone who may see a channel, read-only operators too, sorted by id.
func (r Rules) Team(tx *sqlstore.Tx, channel string) ([]Member, error) {
	all, err := r.Directory(tx)
	return r.teamOf(all, channel), err
}

// Team is [Rules.Team]. It reads the stored operators once a transaction, when it is first asked.
func (tx *Tx) Team(channel string) ([]Member, error) {
	all, err := tx.Directory()
	return tx.ledger.teamOf(all, channel), err
}

// Directory is [Rules.Directory], read once a transaction. Do not change it.
func (tx *Tx) Directory() (Directory, error) {
	return tx.directory.get(func() (Directory, error) { return tx.ledger.Directory(tx.sql) })
}

// teamOf lets the policy name the configured ones, since that is all that an outside program has.
func (r Rules) teamOf(all Directory, channel string) []Member {
	named := r.Policy(channel).Operators
	var team Directory
	for _, m := range all {
		if slices.Contains(named, m.ID) || (!m.Configured && m.May(channel)) {
			team = append(team, m)
		}
	}
	for _, id := range named {
		if _, known := team.Find(id); !known {
			team = append(team, Member{ID: id, Profile: Profile{Name: id}, Configured: true})
		}
	}
	return team.sorted()
}

// MayAct reports whether an operator may change things on a channel.
func (tx *Tx) MayAct(operator, channel string) (bool, error) {
	team, err := tx.Team(channel)
	m, known := Directory(team).Find(operator)
	return known && !m.ReadOnly, err
}

// ForgetOperator deletes what a later holder of the id must not inherit.
func (tx *Tx) ForgetOperator(id string) error {
	if _, err := tx.SetAway(id, false); err != nil {
		return err
	}
	return tx.sql.Queue(`DELETE FROM inbox WHERE operator = $1`, id)
}
