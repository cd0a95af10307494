logLevel: info
port: 8080
extraEnv: []
