// Waits in many ways at once, and prints each wait's name when it ends. The argument is the unit of time in seconds.
package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net"
	"os"
	"os/exec"
	"sync"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func socketTimeout(length time.Duration) {
	server := must(net.Listen("tcp", "127.0.0.1:0"))
	defer server.Close()
	client := must(net.Dial("tcp", server.Addr().String()))
	_ = client.SetReadDeadline(time.Now().Add(length))
	if _, err := client.Read(make([]byte, 1)); !os.IsTimeout(err) {
		panic(err)
	}
}

func condition(length time.Duration) {
	waiting, cancel := context.WithTimeout(context.Background(), length)
	defer cancel()
	<-waiting.Done()
}

func busy(length time.Duration) {
	time.Sleep(length)
	sha256.Sum256(make([]byte, 20<<20))
}

func child(length time.Duration) {
	must(exec.Command("sleep", fmt.Sprint(length.Seconds())).Output())
}

func ticker(length time.Duration) {
	ticks := time.NewTicker(length / 3).C
	<-ticks
	<-ticks
	<-ticks
}

func main() {
	unit := must(time.ParseDuration(os.Args[1] + "s"))
	began := time.Now()
	names := []string{"sleep", "socket_timeout", "condition", "busy", "child", "ticker"}
	waits := []func(time.Duration){time.Sleep, socketTimeout, condition, busy, child, ticker}
	var all sync.WaitGroup
	for index := range waits {
		all.Add(1)
		go func(index int) {
			defer all.Done()
			waits[index](time.Duration(index+1) * unit)
			wall := time.Now().UnixNano() - began.UnixNano()
			fmt.Println(names[index], int64(time.Since(began)/unit), wall/int64(unit))
		}(index)
	}
	all.Wait()
}
