# TCP and UDP on one number is valid, and DNS needs it. But kubectl apply matches ports by number alone:
# an edit of the UDP half lands on the TCP half, and removing either removes both.
apiVersion: v1
kind: Service
metadata:
  name: resolver
spec:
  selector:
    app: resolver
  ports:
    - name: dns-tcp
      port: 53
      protocol: TCP
    - name: dns
      port: 53
      protocol: UDP
