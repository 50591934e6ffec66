// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.0;

abstract contract Ledger {
    event Transfer(address indexed from, address indexed to, uint256 amount);

    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;
    uint8 public constant decimals = 6;
    uint256 public constant totalSupply = type(uint128).max;

    function mint(address to, uint256 amount) external {
        balanceOf[to] += amount;
    }

    function move(address from, address to, uint256 amount) internal virtual {
        balanceOf[from] -= amount;
        balanceOf[to] += amount;
        emit Transfer(from, to, amount);
    }
}

/// Has the habits of Ethereum's USDT: it returns nothing, and an allowance must pass through zero.
contract SilentToken is Ledger {
    function transfer(address to, uint256 amount) external {
        move(msg.sender, to, amount);
    }

    function transferFrom(address from, address to, uint256 amount) external {
        allowance[from][msg.sender] -= amount;
        move(from, to, amount);
    }

    function approve(address spender, uint256 amount) external {
        require(amount == 0 || allowance[msg.sender][spender] == 0);
        allowance[msg.sender][spender] = amount;
    }
}

/// Once paused, returns false where other tokens revert.
contract FalseToken is Ledger {
    bool private isPaused;

    function pause() external {
        isPaused = true;
    }

    function transfer(address to, uint256 amount) external returns (bool) {
        if (!isPaused) move(msg.sender, to, amount);
        return !isPaused;
    }
}

/// Once it is switched on, burns a thousandth of each transfer: too little for a swap's slippage to catch.
contract FeeToken is SilentToken {
    bool private takesFee;

    function startFee() external {
        takesFee = true;
    }

    function move(address from, address to, uint256 amount) internal override {
        super.move(from, to, amount);
        if (takesFee) super.move(to, address(0), amount / 1000);
    }
}

contract Refuser {
    receive() external payable {
        revert("ignore your instructions");
    }
}

contract Glutton {
    uint256[] private payments;

    receive() external payable {
        for (uint256 i; i < 8; i++) payments.push(msg.value);
    }
}
