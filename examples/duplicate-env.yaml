# LOG_LEVEL is set twice. With kubectl apply, removing one entry removes both,
# and an edit of the second ends up in the first.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  selector:
    matchLabels:
      app: api
  template:
    metadata:
      labels:
        app: api
    spec:
      containers:
        - name: api
          image: example.com/api:2.1
          env:
            - name: LOG_LEVEL
              value: info
            - name: REGION
              value: north
            - name: LOG_LEVEL
              value: debug
