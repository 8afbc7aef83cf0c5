package main

import "log"

// compareTransports runs the burst on Duly as it is, and on a build that sends everything through net/http's Transport.
// The two take turns at going first, and each round gives a ratio, so that a slow spell of the machine hits them alike.
func (b *bench) compareTransports() {
	standard := *b
	standard.binary = b.build("duly-nethttp", "nethttp")
	for _, kind := range b.stores {
		var owns, standards, gains []float64
		for round := range b.runs {
			var rates [2]float64
			for _, i := range []int{round % 2, 1 - round%2} {
				rates[i] = b.onFreshStore(kind, []*bench{b, &standard}[i].freshDuly, b.burst)
			}
			owns = append(owns, rates[0])
			standards = append(standards, rates[1])
			gains = append(gains, rates[0]/rates[1])
		}
		log.Printf("%s: own client %.5g, net/http %.5g, ratios %.3g", kind, owns, standards, gains)
		b.table.add("A burst by Duly's own client, and by net/http's, deliveries/s", kind,
			"own "+figure(median(owns))+"; net/http "+figure(median(standards)), atLeast(median(gains), 1.15, "× net/http"))
	}
}
