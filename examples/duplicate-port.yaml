# Port 8080 is listed twice, under two names. A Helm 3 upgrade that removes one of them removes both.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
spec:
  selector:
    matchLabels:
      app: gateway
  template:
    metadata:
      labels:
        app: gateway
    spec:
      containers:
        - name: gateway
          image: example.com/gateway:1.4
          ports:
            - name: grpc
              containerPort: 8080
            - name: metrics
              containerPort: 8080
