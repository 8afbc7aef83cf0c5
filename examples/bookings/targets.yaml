kind: Target
name: bookings
type: http
url: http://127.0.0.1:9000/appointments/due
secret: ${secret.BOOKINGS}
rate: 200/s # a flood of appointments at 09:00 reaches the receiver at this pace
timeout: 5s
retry: {attempts: 10, backoff: 1s, max_backoff: 5m}
