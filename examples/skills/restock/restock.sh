#!/bin/sh
set -eu
product=$1
quantity=$2
url=${STOCK_URL:-stock.html}

eref open "$url" --quiet
eref click button-Reorder --in "$product" --quiet
eref fill input-Quantity "$quantity" --quiet
eref click "button-Place order" --quiet
eref get text 'css=[role=status]'
