package channels

// Staff tells an adapter who acts for the team on its platform at this moment. The zero value knows nobody.
type Staff struct{ env *Env }

// Staff returns the channel's operators as they change, or else the fixed [Env.Operators].
func (e Env) Staff() Staff { return Staff{&e} }

// All maps platform user ids to the operators who may act on the channel. Do not change it.
func (s Staff) All() map[string]Operator {
	switch {
	case s.env == nil:
		return nil
	case s.env.CurrentOperators != nil:
		return s.env.CurrentOperators()
	}
	return s.env.Operators
}

// Find returns the operator who has a platform user id.
func (s Staff) Find(account string) (operator Operator, known bool) {
	operator, known = s.All()[account]
	return operator, known
}

// ReadOnly reports whether a platform user id is that of an operator who may change nothing.
func (s Staff) ReadOnly(account string) bool {
	return s.env != nil && s.env.ReadOnly != nil && s.env.ReadOnly(account)
}
