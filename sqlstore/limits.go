package sqlstore

import "time"

// limits are the times that tests shorten.
type limits struct {
	// quiet is how long a session waits before the server is asked about it.
	quiet time.Duration
	// unvouched is how long it waits while the server cannot be asked. A patient one waits patientFactor times that.
	unvouched time.Duration
	// abandoned is how long any node's writing transaction may wait for that node.
	abandoned time.Duration
	// standby is how long a commit waits for a synchronous standby.
	standby time.Duration
	// turn is how long a transaction waits to begin.
	turn time.Duration
	// stuck is the age at which a transaction makes the database unready.
	stuck time.Duration
}

const patientFactor = 6

func defaultLimits() limits {
	return limits{
		quiet: 2 * time.Second, unvouched: 5 * time.Second, standby: 10 * time.Second,
		turn: 30 * time.Second, stuck: 15 * time.Second, abandoned: 10 * time.Second,
	}
}
