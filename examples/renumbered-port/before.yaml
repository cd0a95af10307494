# before.yaml and after.yaml are both clean, and differ in one number. If the first was deployed with kubectl create,
# applying the second fails with `Duplicate value: "metrics"`, because the old port stays. To see it:
#   mergelint predict before.yaml after.yaml --deployed-with create
apiVersion: apps/v1
kind: Deployment
metadata:
  name: exporter
spec:
  selector:
    matchLabels:
      app: exporter
  template:
    metadata:
      labels:
        app: exporter
    spec:
      containers:
        - name: exporter
          image: example.com/exporter:1.0
          ports:
            - name: metrics
              containerPort: 9090
