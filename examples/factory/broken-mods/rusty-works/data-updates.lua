data.item.coal = nil
