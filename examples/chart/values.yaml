# One of debug, info, warn and error.
logLevel: info
# The port that the app listens on.
port: 8080
extraEnv: []
