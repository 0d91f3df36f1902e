package channels_test

import (
	"fmt"

	"chatgateway/channels"
)

func ExampleSplit() {
	fmt.Printf("%q\n", channels.Split("The first paragraph.\n\nThe second one.", 30, nil))
	// Output: ["The first paragraph." "The second one."]
}
