apiVersion: v2
name: shop
description: No file here holds a duplicate. Only the render with values-prod.yaml does.
version: 1.0.0
