# The least that runs every cell. It tests the book; its numbers mean nothing.
users: 6
dev_users: 4
k: 5
candidates: 8
profile_size: 3
profile_sizes: [2, 3]
profile_users: 3
placebos: 1
steer_layers: 2
strengths: [1.0]
controls: 1
request_limit: 3
simulations: 10
