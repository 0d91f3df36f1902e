package main

import (
	"bytes"
	"io"
	"net"
	"sync/atomic"
	"time"
)

// distance is a line to a server that adds a delay to each round trip, and counts them.
type distance struct {
	net.Listener
	delay      time.Duration
	roundTrips atomic.Int64
}

func newDistance(server string, delay time.Duration) (*distance, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	d := &distance{Listener: listener, delay: delay}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go d.join(client, server)
		}
	}()
	return d, nil
}

type packet struct {
	data []byte
	due  time.Time
}

// join delays what the client sends. As on a wire, packets that follow each other wait at the same time.
func (d *distance) join(client net.Conn, address string) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	var answered atomic.Bool
	go func() { _, _ = io.Copy(client, noting{server, &answered}) }()
	underWay := make(chan packet, 64)
	defer close(underWay)
	go func() {
		defer server.Close()
		for p := range underWay {
			time.Sleep(time.Until(p.due))
			_, _ = server.Write(p.data) // the client sees a broken line by itself
		}
	}()
	for buffer := make([]byte, 64<<10); ; {
		n, err := client.Read(buffer)
		if err != nil {
			return
		}
		if answered.Swap(false) {
			d.roundTrips.Add(1)
		}
		underWay <- packet{bytes.Clone(buffer[:n]), time.Now().Add(d.delay)}
	}
}

// noting sets a flag whenever something has been read.
type noting struct {
	from io.Reader
	read *atomic.Bool
}

func (n noting) Read(p []byte) (int, error) {
	defer n.read.Store(true)
	return n.from.Read(p)
}
