# kubectl apply takes this without a warning. Server-side apply and Helm 4 refuse it twice over:
# one container port has two host ports, and a variable extends itself.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: agent
spec:
  selector:
    matchLabels:
      app: agent
  template:
    metadata:
      labels:
        app: agent
    spec:
      containers:
        - name: agent
          image: example.com/agent:3.0
          ports:
            - containerPort: 9100
              hostPort: 9100
            - containerPort: 9100
              hostPort: 19100
          env:
            - name: JAVA_OPTS
              value: -Xmx256m
            - name: JAVA_OPTS
              value: $(JAVA_OPTS) -Dagent.verbose=true
